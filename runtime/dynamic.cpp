#include "runtime/dynamic.hpp"

namespace trotter {

size_t Dynamic::size() const {
  size_t members = 0;
  for (Iterator member = begin(); member != end(); ++member) {
    ++members;
  }
  return kind() == Kind::map ? members / 2 : members;
}

void append_dynamic(const Vector& vector, size_t row, ByteBuffer& out) {
  const Type type = vector.type;
  const auto append_fields = [&](const Vector& tuples, size_t tuple) {
    for (const Vector& field : tuples.fields()) {
      append_member(out, [&] { append_dynamic(field, tuple, out); });
    }
  };
  if (vector.is_null(row)) {
    return;
  }
  if (type != Kind::dynamic) {
    out.append_raw(type == Kind::tuple ? Kind::open_tuple : type.kind());
  }
  if (type.is_textual()) {
    out.append(vector.text(row));
  } else if (type == Kind::tuple) {
    append_fields(vector, row);
  } else if (type.is_ranged()) {
    for (size_t element = vector.range(row).start; element < vector.range(row).end(); ++element) {
      if (type == Kind::map) {
        append_fields(vector.elements(), element);
      } else {
        append_member(out, [&] { append_dynamic(vector.elements(), element, out); });
      }
    }
  } else {
    out.append({vector.values<char>() + row * type.width(), type.width()});
  }
}

Vector to_dynamic(const Vector& vector, Arena& arena) {
  if (vector.type == Kind::dynamic) {
    return vector;
  }
  auto* values = arena.allocate<std::string_view>(vector.size);
  const bool textual = vector.type.is_textual();
  const Kind kind = vector.type.kind();
  ByteBuffer value{arena.budget()};
  for (size_t row = 0; row < vector.size; ++row) {
    if (textual && !vector.is_null(row)) {
      char* copy = arena.allocate(1 + vector.text(row).size());
      values[row] = {copy, copy_padded(store(copy, kind), vector.text(row))};
      continue;
    }
    value.clear();
    append_dynamic(vector, row, value);
    char* copy = arena.allocate(value.size());
    values[row] = {copy, copy_padded(copy, value.view())};
  }
  return {
      .type = Kind::dynamic, .size = vector.size, .data = values, .nulls = vector.nulls, .constant = vector.constant};
}

}  // namespace trotter
