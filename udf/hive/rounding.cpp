#include <algorithm>
#include <cmath>

#include "runtime/error.hpp"
#include "runtime/text/number_text.hpp"
#include "udf/collection/bag_types.hpp"
#include "udf/hive/kernels.hpp"
#include "udf/hive/rounding.hpp"
#include "udf/math/round_to.hpp"

namespace trotter::hive {
namespace {

using decimal::Rounding;

/// `digits` without its last `dropped`, which may be more than it has.
Wide drop_digits(Wide digits, int64_t dropped, Rounding rounding) {
  if (dropped > max_precision) {
    return 0;
  }
  const Wide unit = wide_powers_of_ten[dropped];
  const Wide nearest = divide_rounding(digits, unit);
  const Wide excess = nearest * unit - digits;
  const int sign = digits < 0 ? -1 : 1;
  switch (rounding) {
    case Rounding::floor: return nearest - (excess > 0);
    case Rounding::ceiling: return nearest + (excess < 0);
    case Rounding::down: return excess * sign > 0 ? nearest - sign : nearest;
    case Rounding::half_even: return excess * sign * 2 == unit && nearest % 2 != 0 ? nearest - sign : nearest;
    default: return nearest;
  }
}

/// `value` rounded to `places` decimals, and then given `scale` of them.
std::optional<Wide> round_decimal(Decimal value, int32_t places, Rounding rounding, int scale) {
  if (places >= value.scale) {
    return rescale(value, scale);
  }
  const Wide kept = drop_digits(value.digits, int64_t{value.scale} - places, rounding);
  return kept == 0 ? 0 : rescale({kept, places}, scale);
}

Type rounded_type(Type type, int32_t places, Rounding rounding) {
  const int scale = std::clamp(places, 0, max_precision);
  const bool may_carry = places < type.scale() && rounding != Rounding::down;
  return decimal_type(std::clamp(type.precision() - type.scale() + may_carry + scale, 1, max_precision), scale);
}

/// Binds `round(value, places)` to a call that may leave the places out.
template <class T, class Round>
BoundFunction bind_places(const Call& call, Type result, Type parameter, Round round) {
  if (call.arguments.size() == 1) {
    return bind_as(result, {parameter}, [round](T value, Arena& arena) { return round(value, 0, arena); });
  }
  return bind_as(result, {parameter, Kind::int32}, round);
}

template <class T>
BoundFunction bind_integers(const Call& call, Type type, Rounding rounding) {
  const int spare_bits = 64 - integer_bits(type);
  return bind_places<T>(call, type, type, [=](T value, int32_t places, Arena&) {
    const auto rounded = static_cast<int64_t>(round_decimal({value, 0}, places, rounding, 0).value_or(0));
    return static_cast<T>(rounded << spare_bits >> spare_bits);
  });
}

template <class T>
BoundFunction bind_reals(const Call& call, Type type, Rounding rounding) {
  return bind_places<T>(call, type, type, [rounding](T value, int32_t places, Arena& arena) {
    // No double has a digit further from the point than this.
    constexpr int32_t farthest = 400;
    return std::isfinite(value) ? round_to(value, std::max(places, -farthest), rounding, arena) : value;
  });
}

BoundFunction bind_decimals(const Call& call, Type type, Rounding rounding) {
  const auto fixed = call.arguments.size() == 1 ? 0 : constant_integer(call.arguments[1]);
  const Type result = fixed ? rounded_type(type, static_cast<int32_t>(*fixed), rounding)
                            : decimal_type(std::min(type.precision() + 1, max_precision), type.scale());
  return bind_places<Int128>(call, result, type, [=](Int128 slot, int32_t places, Arena&) {
    return decimal_slot(round_decimal({slot.value, type.scale()}, places, rounding, result.scale()),
                        result.precision());
  });
}

BoundFunction bind_rounding(const Call& call, Rounding rounding) {
  check_counts(call, 1, 2);
  if (const Type places = call.arguments.back().type;
      call.arguments.size() == 2 && !is_integral(places) && places != Meaning::null) {
    refuse_arguments(call, "a number, and an integer for its decimal places");
  }
  const Type type = number_parameter(call, 0);
  switch (type.kind()) {
    case Kind::int32: return bind_integers<int32_t>(call, type, rounding);
    case Kind::int64: return bind_integers<int64_t>(call, type, rounding);
    case Kind::float32: return bind_reals<float>(call, type, rounding);
    case Kind::float64: return bind_reals<double>(call, type, rounding);
    default: return bind_decimals(call, type, rounding);
  }
}

template <Rounding rounding>
BoundFunction bind_to_whole(const Call& call) {
  check_counts(call, 1, 1);
  const Type type = number_parameter(call, 0);
  if (type == Meaning::decimal) {
    const Type result = decimal_type(std::min(type.precision() - type.scale() + 1, max_precision));
    return bind_as(result, {type},
                   [type](Int128 slot) { return Int128{drop_digits(slot.value, type.scale(), rounding)}; });
  }
  if (is_integral(type)) {
    return bind_as(Kind::int64, {Kind::int64}, [](int64_t value) { return value; });
  }
  return bind_as(Kind::int64, {Kind::float64}, [](double value) {
    return java_cast<int64_t>(rounding == Rounding::floor ? std::floor(value) : std::ceil(value));
  });
}

}  // namespace

BoundFunction bind_number_trunc(const Call& call) {
  return bind_rounding(call, Rounding::down);
}

void register_rounding(FunctionRegistry& registry) {
  registry.add({.hive = "round",
                .usage = "number[, places]",
                .summary = "The number rounded to so many decimal places, with halves going away from zero.",
                .example = "1.005D, 2",
                .gives = "1.01"},
               {{.bind = [](const Call& call) { return bind_rounding(call, Rounding::half_up); }}});
  registry.add({.hive = "bround",
                .usage = "number[, places]",
                .summary = "The number rounded to so many decimal places, with halves going to the even digit.",
                .example = "2.5D",
                .gives = "2.0"},
               {{.bind = [](const Call& call) { return bind_rounding(call, Rounding::half_even); }}});
  registry.add({.hive = "floor",
                .usage = "number",
                .summary = "The greatest whole number that is not above the number, as a BIGINT or DECIMAL.",
                .example = "-12.78D",
                .gives = "-13"},
               {{.bind = bind_to_whole<Rounding::floor>}});
  registry.add({.hive = "ceil",
                .aliases = {"ceiling"},
                .usage = "number",
                .summary = "The least whole number that is not below the number, as a BIGINT or DECIMAL.",
                .example = "12.78D",
                .gives = "13"},
               {{.bind = bind_to_whole<Rounding::ceiling>}});
}

}  // namespace trotter::hive
