#include "storage/table/field_use.hpp"

namespace trotter {

Type used_part(Type type, const FieldUse& use) {
  if (use.fields.empty() || type != Kind::tuple || type == Meaning::tagged_union) {
    return type;
  }
  std::vector<Field> fields;
  for (const auto& [position, inner] : use.fields) {
    if (position >= type.fields().size()) {
      return type;
    }
    fields.emplace_back(type.fields()[position].name, used_part(type.fields()[position].type, inner));
  }
  return Type::tuple(std::move(fields));
}

}  // namespace trotter
