#include "runtime/vector/value.hpp"

#include <algorithm>
#include <functional>

#include "runtime/vector/row_codec.hpp"
#include "runtime/vector/row_format.hpp"

namespace trotter {

Value::Value(const Vector& vector, size_t row) : type_{vector.type} {
  if (!vector.is_null(row)) {
    Arena arena;
    const Vector one = slice(vector, row, 1, arena);
    encoded_ = encode_rows({{&one, 1}, 1}, arena, arena)[0];
    encoded_.append(block_padding, '\0');
  }
}

Value Value::of_slot(Type type, const void* slot) {
  Arena arena;
  std::string_view padded;
  if (type.is_textual()) {
    padded = arena.copy(load<std::string_view>(slot));
    slot = &padded;
  }
  return {{.type = type, .size = 1, .data = slot}, 0};
}

void Value::read_slot(void* slot) const {
  if (type_.is_textual()) {
    store(static_cast<char*>(slot), row_format::leading_text(encoded_.data()));
  } else {
    std::memcpy(slot, encoded_.data() + 1, type_.width());
  }
}

Vector Value::repeat(size_t rows, Arena& arena) const {
  if (is_null()) {
    return null_vector(type_, rows, arena);
  }
  const char* cursor = encoded_.data();
  Vector one = decode_column(type_, {&cursor, 1}, arena);
  one.constant = true;
  one.ascii = type_.is_textual() && std::ranges::none_of(one.text(0), [](char byte) { return byte & 0x80; });
  return take(one, {arena.allocate_zeroed<uint32_t>(rows), rows}, arena);
}

size_t Value::hash() const {
  return std::hash<std::string>{}(encoded_);
}

}  // namespace trotter
