#include "udf/hive/cast.hpp"

#include <algorithm>
#include <vector>

#include "runtime/error.hpp"
#include "runtime/text/number_text.hpp"
#include "runtime/time/zone.hpp"
#include "runtime/vector/visit.hpp"
#include "udf/hive/collections.hpp"
#include "udf/hive/kernels.hpp"
#include "udf/hive/operations.hpp"
#include "udf/hive/text_reading.hpp"
#include "udf/hive/time_text.hpp"
#include "udf/hive/value_text.hpp"

namespace trotter::hive {
namespace {

constexpr int nano_scale = 9;

bool is_number_or_boolean(Type type) {
  return is_numeric(type) || is_plain(type, Kind::boolean);
}

/// Requires a boolean, an integer, FLOAT or DOUBLE.
template <class Visitor>
Vector visit_machine_type(Type type, Visitor&& visitor) {
  return type == Kind::boolean ? visitor.template operator()<bool>() : visit_number(type.kind(), visitor);
}

Vector between_machine_types(const Vector& values, Type to, Arena& arena) {
  if (values.type.kind() == to.kind()) {
    return wrap_to(values, to, arena);
  }
  const Vector result = visit_machine_type(values.type, [&]<class From> {
    return visit_machine_type(to, [&]<class To> {
      return map_every_row<From>(values, arena, [](RawSlot<From> value) { return java_cast<To>(value); });
    });
  });
  return wrap_to(result, to, arena);
}

Vector between_decimals(const Vector& values, Type to, Arena& arena) {
  const int scale = values.type.scale();
  if (to.scale() < scale || to.precision() - to.scale() < values.type.precision() - scale) {
    return map_values(values, to, arena, [=](Int128 slot) {
      return decimal_slot(rescale({slot.value, scale}, to.scale()), to.precision());
    });
  }
  const auto widen = [factor = static_cast<Uint128>(wide_powers_of_ten[to.scale() - scale])](Int128 slot) {
    return Int128{static_cast<Wide>(slot.value * factor)};
  };
  return retyped(to.scale() == scale ? values : map_every_row<Int128>(values, arena, widen), to);
}

Vector to_decimals(const Vector& values, Type to, Arena& arena) {
  const int scale = to.scale();
  const int precision = to.precision();
  if (values.type == Kind::float64) {
    return map_values(values, to, arena,
                      [=](double value) { return decimal_slot(decimal_from_double(value, scale), precision); });
  }
  if (values.type == Kind::float32) {
    return map_values(values, to, arena,
                      [=](float value) { return decimal_slot(decimal_from_float(value, scale), precision); });
  }
  const Vector longs = between_machine_types(values, Kind::int64, arena);
  const Vector digits = map_every_row<int64_t>(longs, arena, [](int64_t value) { return Int128{value}; });
  return between_decimals(retyped(digits, as_decimal(is_integral(values.type) ? values.type : longs.type)), to, arena);
}

Vector from_decimals(const Vector& values, Type to, Arena& arena) {
  const int scale = values.type.scale();
  switch (to.kind()) {
    case Kind::boolean: return map_every_row<Int128>(values, arena, [](Int128 slot) { return slot.value != 0; });
    case Kind::float32:
      return map_values(values, to, arena, [=](Int128 slot) { return decimal_to_float({slot.value, scale}); });
    case Kind::float64:
      return map_values(values, to, arena, [=](Int128 slot) { return decimal_to_double({slot.value, scale}); });
    default: break;
  }
  const Vector longs =
      map_values(values, Kind::int64, arena, [scale, limit = Wide{1} << (integer_bits(to) - 1)](Int128 slot) {
        const Wide whole = slot.value / wide_powers_of_ten[scale];
        return whole >= -limit && whole < limit ? std::optional{static_cast<int64_t>(whole)} : std::nullopt;
      });
  return between_machine_types(longs, to, arena);
}

Vector between_numbers(const Vector& values, Type to, Arena& arena) {
  if (values.type == Meaning::decimal) {
    return to == Meaning::decimal ? between_decimals(values, to, arena) : from_decimals(values, to, arena);
  }
  return to == Meaning::decimal ? to_decimals(values, to, arena) : between_machine_types(values, to, arena);
}

/// Integers count milliseconds, and other numbers count seconds.
Vector to_timestamps(const Vector& values, Zone zone, Arena& arena) {
  // About 300,000 years, which the calendar can print.
  constexpr int most_digits = 22;
  const bool millis = is_integral(values.type) || values.type == Kind::boolean;
  // Digits below a nanosecond are cut off, not rounded.
  const int spare = millis ? 0 : max_precision - most_digits;
  const Vector numbers = values.type == Kind::float32 ? between_numbers(values, Kind::float64, arena) : values;
  const Type exact = decimal_type(most_digits + spare, millis ? 6 : nano_scale + spare);
  return map_values(between_numbers(numbers, exact, arena), Type::of(Meaning::timestamp), arena, [=](Int128 slot) {
    const Wide nanos = millis ? slot.value : slot.value / wide_powers_of_ten[spare];
    const int64_t offset = zone_offset(zone, split_seconds(nanos).seconds * millis_per_second);
    return Int128{nanos + Wide{offset} * (nanos_per_second / millis_per_second)};
  });
}

Vector from_timestamps(const Vector& values, Type to, Zone zone, Arena& arena) {
  const auto instant = [zone](Int128 slot) {
    const auto [seconds, nanos] = split_seconds(slot.value);
    return SplitSeconds{later_instant(zone, seconds * millis_per_second) / millis_per_second, nanos};
  };
  Vector numbers;
  if (is_integral(to)) {
    numbers = map_values(values, Kind::int64, arena, [&](Int128 slot) { return instant(slot).seconds; });
  } else if (to == Meaning::decimal) {
    numbers = map_values(values, decimal_type(max_precision, nano_scale), arena, [&](Int128 slot) {
      const auto [seconds, nanos] = instant(slot);
      return Int128{Wide{seconds} * nanos_per_second + nanos};
    });
  } else {
    numbers = map_values(values, Kind::float64, arena, [&](Int128 slot) {
      const auto [seconds, nanos] = instant(slot);
      return static_cast<double>(seconds) + nanos / 1e9;
    });
  }
  return between_numbers(numbers, to, arena);
}

Vector to_strings(const Vector& values, Arena& arena) {
  if (values.type == Kind::boolean) {
    const std::string_view words[] = {arena.copy("FALSE"), arena.copy("TRUE")};
    return map_values(values, Kind::string, arena, [&](bool value) { return words[value]; });
  }
  return values.type == Meaning::decimal ? to_short_decimal_text(values, arena) : to_file_text(values, arena);
}

Cast bind_members(Type from, Type to, const Environment* environment) {
  std::vector<Cast> casts;
  for (size_t i = 0; i < to.fields().size(); ++i) {
    casts.push_back(bind_cast(from.fields()[i].type, to.fields()[i].type, environment));
  }
  const bool keys_change = to == Kind::map && from.map_key() != to.map_key();
  return [=](const Vector& values, Arena& arena) {
    Vector result = to.is_ranged() ? compact_ranges(values, arena) : values;
    const auto children = arena.allocate_span<Vector>(casts.size());
    for (size_t i = 0; i < casts.size(); ++i) {
      children[i] = casts[i](result.children[i], arena);
    }
    result.type = to;
    result.children = children.data();
    return keys_change ? merge_repeated_keys(result, arena) : result;
  };
}

/// Binds `to`, the middle argument of a cast.
Cast casting_to(Type to, Vector (*cast)(const Vector&, Type, Arena&)) {
  return [=](const Vector& values, Arena& arena) { return cast(values, to, arena); };
}

Vector between_times(const Vector& values, Type to, Arena& arena) {
  if (to == Meaning::date) {
    return map_values(values, to, arena, [](Int128 slot) { return day_of(slot.value); });
  }
  return map_values(values, to, arena, [](int32_t days) { return Int128{midnight_of(days)}; });
}

BoundFunction bind_cast_call(const Call& call) {
  const Type to = call.target.value();
  return {.result = {.type = to},
          .kernel = [cast = bind_cast(call.arguments.at(0).type, to, call.environment)](
                        const Batch& arguments, Arena& arena) { return cast(arguments[0], arena); },
          .cheap = !to.is_nested()};
}

}  // namespace

bool can_cast(Type from, Type to) {
  if (from.shape() == to.shape() || from == Meaning::null) {
    return true;
  }
  if (from.is_nested() || to.is_nested()) {
    return from.kind() == to.kind() && from.meaning() == to.meaning() &&
           std::ranges::equal(from.fields(), to.fields(), can_cast, &Field::type, &Field::type);
  }
  if (is_text(from) || is_text(to)) {
    return to != Meaning::null;
  }
  const bool to_number = is_number_or_boolean(to) || to == Meaning::timestamp;
  return (is_time(from) && (to_number || is_time(to))) || (is_number_or_boolean(from) && to_number);
}

Cast bind_cast(Type from, Type to, const Environment* environment) {
  if (!can_cast(from, to)) {
    fail("cannot cast {} to {}", type_name(from), type_name(to));
  }
  if (from.shape() == to.shape()) {
    return [to](const Vector& values, Arena&) { return retyped(values, to); };
  }
  if (from == Meaning::null || (from == Meaning::date && is_number_or_boolean(to))) {
    return [to](const Vector& values, Arena& arena) { return null_vector(to, values.size, arena); };
  }
  if (from.is_nested()) {
    return bind_members(from, to, environment);
  }
  if (from.is_textual()) {
    return casting_to(to, cast_text);
  }
  if (is_text(to)) {
    return [to](const Vector& values, Arena& arena) { return cast_text(to_strings(values, arena), to, arena); };
  }
  if (is_time(from) == is_time(to)) {
    return casting_to(to, is_time(to) ? between_times : between_numbers);
  }
  return [to, zone = environment ? default_zone(environment->settings) : utc_zone](const Vector& values, Arena& arena) {
    return is_time(to) ? to_timestamps(values, zone, arena) : from_timestamps(values, to, zone, arena);
  };
}

void register_cast(FunctionRegistry& registry) {
  registry.add({.hive = ops::cast}, {{.bind = bind_cast_call}});
}

}  // namespace trotter::hive
