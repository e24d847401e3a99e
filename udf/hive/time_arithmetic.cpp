// Intervals, and adding them to dates and timestamps.

#include <algorithm>

#include "runtime/error.hpp"
#include "runtime/text/number_text.hpp"
#include "runtime/time/civil.hpp"
#include "udf/hive/arithmetic.hpp"
#include "udf/hive/kernels.hpp"
#include "udf/hive/operations.hpp"
#include "udf/hive/time_text.hpp"

namespace trotter::hive {
namespace {

/// The day of the month stays, unless the new month is too short for it.
std::optional<int32_t> add_months(int32_t days, int64_t months) {
  constexpr int64_t farthest_month = int64_t{12} * 1'000'000;
  const CivilDate date = civil_from_days(days);
  const int64_t month = date.year * int64_t{12} + date.month - 1 + months;
  if (month < -farthest_month || month > farthest_month) {
    return std::nullopt;
  }
  return days_from_civil(date_in_month(month, date.day));
}

/// `moment` is a date, a timestamp or another interval of months.
BoundFunction bind_months(Type moment, int64_t sign) {
  const std::vector parameters{moment, Type::of(Meaning::months)};
  if (moment == Meaning::months) {
    return bind_as(moment, parameters, [sign](int32_t a, int32_t b) { return static_cast<int32_t>(a + sign * b); });
  }
  if (moment == Meaning::date) {
    return bind_as(moment, parameters,
                   [sign](int32_t days, int32_t months) { return add_months(days, sign * months); });
  }
  return bind_as(moment, parameters, [sign](Int128 time, int32_t months) {
    const int32_t day = day_of(time.value);
    return add_months(day, sign * months).transform([&](int32_t moved) {
      return Int128{time.value + midnight_of(moved - day)};
    });
  });
}

std::optional<BoundFunction> bind_in_order(Type a, Type b, int64_t sign) {
  const Type timestamp = Type::of(Meaning::timestamp);
  const Type span = Type::of(Meaning::nanoseconds);
  const auto bind_nanoseconds = [sign](Type result, Type left, Type right) {
    return bind_as(result, {left, right}, [sign](Int128 x, Int128 y) { return Int128{x.value + sign * y.value}; });
  };
  if (b == Meaning::months && (is_time(a) || a == b)) {
    return bind_months(a, sign);
  }
  if (b == span && (is_time(a) || a == b)) {
    return a == span ? bind_nanoseconds(span, span, span) : bind_nanoseconds(timestamp, timestamp, span);
  }
  if (is_time(a) && is_time(b) && sign < 0) {
    return bind_nanoseconds(span, timestamp, timestamp);
  }
  return std::nullopt;
}

std::optional<Int128> as_slot(std::optional<Wide> nanoseconds) {
  return nanoseconds.transform([](Wide value) { return Int128{value}; });
}

BoundFunction bind_interval(const Call& call) {
  const auto unit = call.arguments[1].constant.value().as<std::string_view>();
  const Type months = Type::of(Meaning::months);
  const Type span = Type::of(Meaning::nanoseconds);
  using Text = std::string_view;
  if (unit == "year to month") {
    return bind_as(months, {}, [](Text text, Text) { return parse_year_month(text); });
  }
  if (unit == "year" || unit == "month") {
    return bind_as(months, {}, [each = unit == "year" ? 12U : 1U](Text text, Text) {
      return parse_java<int32_t>(text).transform([&](int32_t count) { return static_cast<int32_t>(count * each); });
    });
  }
  if (unit == "day to second") {
    return bind_as(span, {}, [](Text text, Text) { return as_slot(parse_day_time(text)); });
  }
  if (unit == "second") {
    return bind_as(span, {}, [](Text text, Text) { return decimal_slot(parse_decimal(text, 9), 22); });
  }
  if (unit != "day" && unit != "hour" && unit != "minute") {
    fail("an interval cannot be counted in {}", quote(unit));
  }
  const int64_t each = (unit == "day" ? seconds_per_day : unit == "hour" ? 3600 : 60) * nanos_per_second;
  return bind_as(span, {}, [each](Text text, Text) {
    return parse_java<int32_t>(text).transform([each](int32_t count) { return Int128{Wide{count} * each}; });
  });
}

}  // namespace

std::optional<BoundFunction> bind_time_arithmetic(Operator operation, const Call& call) {
  if (operation != Operator::add && operation != Operator::subtract) {
    return std::nullopt;
  }
  // Text beside an interval is read as a timestamp, and a bare NULL is taken as whatever fits.
  const auto operand = [&](size_t side) {
    const Type type = call.arguments[side].type;
    const Type other = call.arguments[1 - side].type;
    if (type == Meaning::null) {
      return is_time(other) && operation == Operator::add ? Type::of(Meaning::months) : other;
    }
    return is_text(type) && is_interval(other) ? Type::of(Meaning::timestamp) : type;
  };
  if (operation == Operator::subtract || !is_time(operand(1))) {
    return bind_in_order(operand(0), operand(1), operation == Operator::add ? 1 : -1);
  }
  auto bound = bind_in_order(operand(1), operand(0), 1);
  if (bound) {
    std::ranges::reverse(bound->parameters);
    bound->kernel = [kernel = std::move(bound->kernel)](const Batch& operands, Arena& arena) {
      const Vector swapped[] = {operands[1], operands[0]};
      return kernel({swapped, operands.rows}, arena);
    };
  }
  return bound;
}

void register_intervals(FunctionRegistry& registry) {
  registry.add({.hive = ops::interval}, {{.parameters = {{Kind::string, Kind::string}}, .bind = bind_interval}});
}

}  // namespace trotter::hive
