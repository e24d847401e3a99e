#include "operators/hash/keys.hpp"

#include <algorithm>

#include "operators/hash/blocks.hpp"
#include "runtime/vector/row_codec.hpp"
#include "runtime/vector/sort_key.hpp"

namespace trotter {
namespace {

/// Whether values are equal exactly when their encoded rows are.
bool has_one_spelling(Type type) {
  switch (type.kind()) {
    case Kind::datetime:
    case Kind::big_decimal:
    case Kind::dynamic:
    case Kind::map: return false;
    default:
      return (type != Kind::list || type == Meaning::array) &&
             std::ranges::all_of(type.fields(), has_one_spelling, &Field::type);
  }
}

uint64_t fold_multiply(uint64_t a, uint64_t b) {
  const auto product = static_cast<unsigned __int128>(a) * b;
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

[[gnu::always_inline]] inline uint32_t hash_text(const char* data, size_t size) {
  uint64_t hash = size ^ 0x243F6A8885A308D3;
  for (;; data += block_size, size -= block_size) {
    const char* mask = block_mask(size);
    const auto word = [&](size_t i) { return load<uint64_t>(data + 8 * i) & load<uint64_t>(mask + 8 * i); };
    hash = fold_multiply(word(0) ^ 0x13198A2E03707344, word(1) ^ hash) ^
           fold_multiply(word(2) ^ 0xA4093822299F31D0, word(3) ^ 0x082EFA98EC4E6C89);
    if (size <= block_size) [[likely]] {
      return (hash * 0x9E3779B97F4A7C15) >> 32;
    }
  }
}

constexpr char no_text[block_size] = {};

}  // namespace

KeyCodec::KeyCodec(std::vector<Type> types) : types_{std::move(types)} {
  form_ = !std::ranges::all_of(types_, has_one_spelling) ? Form::sort_key
          : types_.size() == 1 && types_[0].is_textual() ? Form::text
                                                         : Form::row;
}

std::span<Key> KeyCodec::encode(const Batch& columns, uint32_t null_group, Arena& arena) const {
  const std::string_view* texts = form_ == Form::text  ? columns[0].values<std::string_view>()
                                  : form_ == Form::row ? encode_rows(columns, arena, arena).data()
                                                       : sort_keys(columns, {}, arena).data();
  const auto keys = arena.allocate_span<Key>(columns.rows);
  for (size_t row = 0; row < keys.size(); ++row) {
    const char* data = texts[row].data() ? texts[row].data() : no_text;
    keys[row] = {data, hash_text(data, texts[row].size()), static_cast<uint32_t>(texts[row].size())};
  }
  const uint32_t salt = null_group + (form_ == Form::text);
  if (const uint8_t* nulls = salt == 0 ? nullptr : any_nulls(columns, arena)) {
    for (size_t row = 0; row < keys.size(); ++row) {
      keys[row].hash += nulls[row] * salt;
    }
  }
  return keys;
}

Batch KeyCodec::decode(std::span<const Key> keys, Arena& arena) const {
  if (form_ == Form::row) {
    const auto cursors = arena.allocate_span<const char*>(keys.size());
    std::ranges::transform(keys, cursors.begin(), &Key::data);
    return decode_rows(types_, cursors, arena);
  }
  auto* texts = arena.allocate<std::string_view>(keys.size());
  auto* nulls = arena.allocate<uint8_t>(keys.size());
  const uint32_t empty_hash = hash_text(no_text, 0);
  for (size_t row = 0; row < keys.size(); ++row) {
    texts[row] = keys[row].text();
    nulls[row] = keys[row].size == 0 && keys[row].hash != empty_hash;
  }
  const auto column = arena.allocate_span<Vector>(1);
  column[0] = {.type = types_[0],
               .size = keys.size(),
               .data = texts,
               .nulls = std::memchr(nulls, 1, keys.size()) ? nulls : nullptr};
  return {column, keys.size()};
}

}  // namespace trotter
