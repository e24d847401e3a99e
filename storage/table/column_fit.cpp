#include "storage/table/column_fit.hpp"

#include <algorithm>

#include "runtime/error.hpp"
#include "storage/catalog/names.hpp"
#include "udf/hive/types.hpp"

namespace trotter::tables {
namespace {

bool are_both(Kind kind, Type a, Type b) {
  return a == kind && b == kind && a != Meaning::tagged_union && b != Meaning::tagged_union;
}

/// A list or map like `like`, which holds `held`.
Type holding(Type like, Type held) {
  return like == Kind::map ? Type::map(held, like.map_key()) : Type::array(held);
}

Type held_by(Type ranged) {
  return ranged == Kind::map ? ranged.map_value() : ranged.element();
}

bool hold_alike(Type a, Type b) {
  return are_both(Kind::list, a, b) || are_both(Kind::map, a, b);
}

/// `stored` with the fields of each struct as `wanted` has them.
Type arranged_type(Type stored, Type wanted) {
  if (hold_alike(stored, wanted)) {
    return holding(stored, arranged_type(held_by(stored), held_by(wanted)));
  }
  if (!are_both(Kind::tuple, stored, wanted)) {
    return stored;
  }
  std::vector<Field> fields;
  for (const Field& field : wanted.fields()) {
    const std::optional<size_t> found = find_field(stored.fields(), field.name);
    fields.emplace_back(field.name, found ? arranged_type(stored.fields()[*found].type, field.type) : field.type);
  }
  return Type::tuple(std::move(fields));
}

/// `to` is an `arranged_type` of `from`. A map's entries are structs whose names match.
hive::Cast bind_arrangement(Type from, Type to) {
  if (from == to) {
    return [](const Vector& values, Arena& /*arena*/) { return values; };
  }
  std::vector<std::pair<size_t, hive::Cast>> sources;
  for (const Field& field : to.fields()) {
    const std::optional<size_t> found = to.is_ranged() ? 0 : find_field(from.fields(), field.name);
    sources.emplace_back(found.value_or(0), found ? bind_arrangement(from.fields()[*found].type, field.type) : nullptr);
  }
  return [=](const Vector& values, Arena& arena) {
    auto* children = arena.allocate<Vector>(sources.size());
    for (size_t i = 0; i < sources.size(); ++i) {
      const auto& [child, arrange] = sources[i];
      children[i] =
          arrange ? arrange(values.children[child], arena) : null_vector(to.fields()[i].type, values.size, arena);
    }
    Vector result = values;
    result.type = to;
    result.children = children;
    return result;
  };
}

}  // namespace

std::optional<size_t> find_field(std::span<const Field> fields, std::string_view name) {
  auto found = std::ranges::find(fields, name, &Field::name);
  if (found == fields.end()) {
    found = std::ranges::find(fields, fold_name(name), [](const Field& field) { return fold_name(field.name); });
  }
  return found == fields.end() ? std::nullopt : std::optional<size_t>{found - fields.begin()};
}

Type needed_part(Type stored, Type wanted) {
  if (hold_alike(stored, wanted)) {
    return holding(stored, needed_part(held_by(stored), held_by(wanted)));
  }
  if (!are_both(Kind::tuple, stored, wanted) || stored.fields().empty()) {
    return stored;
  }
  std::vector<Field> fields;
  for (const Field& field : stored.fields()) {
    if (const std::optional<size_t> found = find_field(wanted.fields(), field.name)) {
      fields.emplace_back(field.name, needed_part(field.type, wanted.fields()[*found].type));
    }
  }
  return Type::tuple(fields.empty() ? std::vector{stored.fields()[0]} : std::move(fields));
}

hive::Cast fit_column(Type stored, const Field& column, const Environment& environment) {
  const Type arranged = arranged_type(stored, column.type);
  if (!hive::can_cast(arranged, column.type)) {
    fail("its column {} is of type {}, which cannot be read as {}", quote(column.name), hive::type_name(stored),
         hive::type_name(column.type));
  }
  return [arrange = bind_arrangement(stored, arranged), cast = hive::bind_cast(arranged, column.type, &environment)](
             const Vector& values, Arena& arena) { return cast(arrange(values, arena), arena); };
}

}  // namespace trotter::tables
