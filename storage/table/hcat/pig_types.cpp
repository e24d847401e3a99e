#include "storage/table/hcat/pig_types.hpp"

#include <algorithm>
#include <utility>

#include "runtime/error.hpp"
#include "runtime/text/utf8.hpp"
#include "runtime/text/value_text.hpp"
#include "runtime/time/zone.hpp"
#include "runtime/vector/builder.hpp"
#include "storage/table/serde/reading.hpp"
#include "udf/core/cast.hpp"
#include "udf/hive/time_text.hpp"
#include "udf/hive/types.hpp"
#include "udf/hive/value_text.hpp"

namespace trotter::tables {
namespace {

constexpr int64_t nanos_per_milli = 1'000'000;

/// The type of Pig's that stands for one of Hive's.
Type pig_type(Type type, const PigView& view = {}) {
  switch (type.kind()) {
    case Kind::tuple: {
      std::vector<Field> fields;
      for (const Field& field : type.fields()) {
        fields.emplace_back(field.name, pig_type(field.type, view));
      }
      return Type::tuple(std::move(fields));
    }
    case Kind::list: {
      const Type element = pig_type(type.element(), view);
      return Type::list(element == Kind::tuple
                            ? element
                            : Type::tuple(std::vector<Field>(1, {std::string{view.field_name}, element})),
                        std::string{view.tuple_name});
    }
    case Kind::map: return Type::map(view.typed_maps ? pig_type(type.map_value(), view) : Kind::dynamic);
    default: return hive::is_time(type) ? Kind::datetime : type == Meaning::decimal ? Kind::big_decimal : type.kind();
  }
}

bool pig_can_hold(Type type) {
  return type != Meaning::tagged_union && !hive::is_interval(type) &&
         std::ranges::all_of(type.fields(), pig_can_hold, &Field::type);
}

/// `convert` of each row that is not null, which gives an optional slot.
template <class From, class Convert>
Vector map_slots(const Vector& values, Type to, Arena& arena, const Convert& convert) {
  VectorBuilder result{to, arena, values.size};
  for (size_t row = 0; row < values.size; ++row) {
    const auto slot = values.is_null(row) ? std::nullopt : convert(values.values<From>()[row]);
    slot ? result.append(*slot) : result.append_null();
  }
  return result.finish();
}

Vector retyped(Vector values, Type type) {
  values.type = type;
  return values;
}

Vector with_children(Vector values, Type type, std::span<const Vector> children, Arena& arena) {
  const auto kept = arena.allocate_span<Vector>(children.size());
  std::ranges::copy(children, kept.begin());
  values.children = kept.data();
  return retyped(values, type);
}

Vector as_pig(const Vector& values, const PigView& view, Zone zone, Arena& arena);

Vector nested_as_pig(const Vector& values, const PigView& view, Zone zone, Arena& arena) {
  const Type type = pig_type(values.type, view);
  if (type == Kind::tuple) {
    std::vector<Vector> fields;
    for (const Vector& field : values.fields()) {
      fields.push_back(as_pig(field, view, zone, arena));
    }
    return with_children(values, type, fields, arena);
  }
  const Vector ranges = compact_ranges(values, arena);
  const Vector& items = ranges.elements();
  if (type == Kind::map) {
    return map_vector(type, ranges, hive::to_file_text(items.fields()[0], arena),
                      cast_vector(as_pig(items.fields()[1], view, zone, arena), type.map_value(), arena), arena);
  }
  const Vector elements = as_pig(items, view, zone, arena);
  const Vector tuples =
      elements.type == Kind::tuple ? elements : tuple_vector(type.element(), {&elements, 1}, items.size, arena);
  return with_children(ranges, type, {&tuples, 1}, arena);
}

Vector as_pig(const Vector& values, const PigView& view, Zone zone, Arena& arena) {
  const auto on_clock = [zone](int64_t local) {
    return std::optional{checked_datetime(lenient_instant(zone, local), zone)};
  };
  switch (values.type.meaning()) {
    case Meaning::date:
      return map_slots<int32_t>(values, Kind::datetime, arena,
                                [&](int32_t days) { return on_clock(days * millis_per_day); });
    case Meaning::timestamp:
      return map_slots<Int128>(values, Kind::datetime, arena, [&](Int128 time) {
        const auto [seconds, nanos] = hive::split_seconds(time.value);
        return on_clock(seconds * millis_per_second + nanos / nanos_per_milli);
      });
    case Meaning::decimal:
      return cast_vector(hive::bind_cast(values.type, Kind::string)(values, arena), Kind::big_decimal, arena);
    case Meaning::fixed_char: return hive::to_file_text(values, arena);
    default:
      return values.type.is_nested() ? nested_as_pig(values, view, zone, arena) : retyped(values, values.type.kind());
  }
}

/// Whether a `from` has just the form that stands for a `to`. Names do not count, nor what a map holds if it casts.
bool stands_for(Type from, Type to) {
  if (!to.is_nested()) {
    return from.kind() == pig_type(to).kind() || (from == Kind::dynamic && to == Meaning::binary) ||
           (from == Kind::big_integer && to == Meaning::decimal);
  }
  if (from.kind() != to.kind()) {
    return false;
  }
  if (to == Kind::map) {
    return hive::is_text(to.map_key()) && can_cast(from.map_value(), pig_type(to.map_value()));
  }
  const Type row = from == Kind::list ? from.element() : from;
  if (to == Kind::list && !hive::is_struct(to.element())) {
    return row == Kind::tuple && row.fields().size() == 1 && stands_for(row.fields()[0].type, to.element());
  }
  return row == Kind::tuple && std::ranges::equal(row.fields(), (to == Kind::list ? to.element() : to).fields(),
                                                  stands_for, &Field::type, &Field::type);
}

/// Turns Pig's values into one column's.
struct ColumnFiller {
  Field column;
  RangePolicy policy;
  Zone zone;

  Vector operator()(const Vector& values, Arena& arena) const { return convert(values, column.type, arena); }

  Vector convert(const Vector& values, Type to, Arena& arena) const {
    if (!to.is_nested()) {
      return checked(values, convert_leaves(values, to, arena), arena);
    }
    if (to == Kind::tuple) {
      std::vector<Vector> fields;
      for (const Field& field : to.fields()) {
        fields.push_back(convert(values.fields()[fields.size()], field.type, arena));
      }
      return with_children(values, to, fields, arena);
    }
    const Vector ranges = compact_ranges(values, arena);
    const Vector& items = ranges.elements();
    if (to == Kind::map) {
      const Vector typed = cast_vector(items.fields()[1], pig_type(to.map_value()), arena, zone);
      return map_vector(to, ranges, convert(items.fields()[0], to.map_key(), arena),
                        checked(items.fields()[1], convert(typed, to.map_value(), arena), arena), arena);
    }
    const Vector elements = convert(hive::is_struct(to.element()) ? items : items.fields()[0], to.element(), arena);
    return with_children(ranges, to, {&elements, 1}, arena);
  }

  /// Null where a value is out of range.
  Vector convert_leaves(const Vector& values, Type to, Arena& arena) const {
    const auto if_within = [&]<class T>(const auto& fits) {
      return map_slots<T>(values, to, arena,
                          [&](T value) { return fits(value) ? std::optional{value} : std::nullopt; });
    };
    const auto is_short = [&](std::string_view text) {
      return std::ssize(text) - std::ranges::count_if(text, utf8::is_continuation) <= to.precision();
    };
    switch (to.meaning()) {
      case Meaning::int8: return if_within.operator()<int32_t>(std::in_range<int8_t, int32_t>);
      case Meaning::int16: return if_within.operator()<int32_t>(std::in_range<int16_t, int32_t>);
      case Meaning::fixed_char:
      case Meaning::varying_char:
        return hive::from_file_text(retyped(if_within.operator()<std::string_view>(is_short), Kind::string), to, arena);
      case Meaning::decimal: return hive::from_file_text(retyped(values, Kind::string), to, arena);
      case Meaning::binary: return retyped(to_text(values, arena), to);
      case Meaning::date:
        return map_slots<DateTime>(values, to, arena, [](DateTime time) {
          const int64_t local = local_millis(time);
          return local % millis_per_day == 0 ? std::optional{static_cast<int32_t>(local / millis_per_day)}
                                             : std::nullopt;
        });
      case Meaning::timestamp:
        return map_slots<DateTime>(values, to, arena, [&](DateTime time) {
          return std::optional{Int128{hive::Wide{local_millis({time.millis(), zone})} * nanos_per_milli}};
        });
      default: return values;
    }
  }

  Vector checked(const Vector& values, const Vector& converted, Arena& arena) const {
    for (size_t row = 0; row < values.size && converted.nulls; ++row) {
      if (converted.nulls[row] && !values.is_null(row)) {
        const std::string fault =
            fmt::format("the column '{}', of type {}, cannot hold {}", column.name, hive::type_name(column.type),
                        quote(to_text(slice(values, row, 1, arena), arena).text(0)));
        if (policy.fails) {
          throw Error{fault};
        }
        policy.warning.once([&] {
          return fault + ". Such values are stored as NULL, unless HCatStorer is given '-onOutOfRangeValue Throw'";
        });
        break;
      }
    }
    return converted;
  }
};

void require_pig_form(const Field& column) {
  if (!pig_can_hold(column.type)) {
    fail("Pig has no type for the column '{}', which is of type {}", column.name, hive::type_name(column.type));
  }
}

/// Finding the default zone may load the zone database.
Zone zone_for(Type type, const Environment& environment) {
  const auto holds_time = [](this const auto& self, Type part) -> bool {
    return hive::is_time(part) || std::ranges::any_of(part.fields(), self, &Field::type);
  };
  return holds_time(type) ? default_zone(environment.settings) : utc_zone;
}

}  // namespace

Translation to_pig(const Field& column, const Environment& environment, const PigView& view) {
  require_pig_form(column);
  const Type type = pig_type(column.type, view);
  if (type == column.type) {
    return {type};
  }
  return {type, [view, zone = zone_for(column.type, environment)](const Vector& values, Arena& arena) {
            return as_pig(values, view, zone, arena);
          }};
}

hive::Cast from_pig(Type from, const Field& column, const RangePolicy& policy, const Environment& environment) {
  require_pig_form(column);
  if (!stands_for(from, column.type)) {
    throw Error{
        {.message = fmt::format("HCatStorer cannot store a value of type {} in the column '{}', which is of type {}",
                                spell(from), column.name, hive::type_name(column.type)),
         .hint = fmt::format("cast the field to {}", spell(pig_type(column.type)))}};
  }
  return ColumnFiller{column, policy, zone_for(column.type, environment)};
}

Type stored_type(const Field& field, bool keeps_tuples) {
  const auto inner = [&](Type type) { return stored_type({field.name, type}, keeps_tuples); };
  const Type type = field.type;
  switch (type.kind()) {
    case Kind::datetime: return Type::of(Meaning::timestamp);
    case Kind::bytes:
    case Kind::dynamic: return Type::of(Meaning::binary);
    case Kind::big_integer: return hive::decimal_type(hive::max_precision, 0);
    case Kind::big_decimal: return hive::as_decimal(Kind::string);
    case Kind::map: return Type::map(inner(type.map_value()));
    case Kind::open_tuple:
      throw Error{{.message = fmt::format("cannot store the field {}, as it holds tuples whose fields are not known",
                                          quote(field.name)),
                   .hint = "declare them with AS, or cast the field"}};
    case Kind::list: {
      const Type row = inner(type.element());
      const bool unwraps = !keeps_tuples && row.fields().size() == 1 && row.fields()[0].type != Kind::tuple;
      return Type::array(unwraps ? row.fields()[0].type : row);
    }
    case Kind::tuple: {
      std::vector<Field> fields;
      for (std::string& label : field_labels(type.fields())) {
        fields.emplace_back(std::move(label), inner(type.fields()[fields.size()].type));
      }
      return Type::tuple(std::move(fields));
    }
    default: return type;
  }
}

hive::Cast pig_to_stored(Type from, const Field& column, const Environment& environment) {
  require_pig_form(column);
  if (!stands_for(from, column.type)) {
    fail("cannot store a value of type {} in the column {}, which is of type {}", spell(from), quote(column.name),
         hive::type_name(column.type));
  }
  return ColumnFiller{column, {.fails = true}, zone_for(column.type, environment)};
}

}  // namespace trotter::tables
