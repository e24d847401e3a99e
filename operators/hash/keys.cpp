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

/// With `is_short`, which gives the same hash, it requires at most 16 bytes.
template <bool is_short>
[[gnu::always_inline]] inline uint32_t hash_text(const char* data, size_t size) {
  uint64_t hash = size ^ 0x243F6A8885A308D3;
  for (;; data += block_size, size -= block_size) {
    const char* mask = block_mask(size);
    const auto word = [&](size_t i) {
      return is_short && i >= 2 ? 0 : load<uint64_t>(data + 8 * i) & load<uint64_t>(mask + 8 * i);
    };
    hash = fold_multiply(word(0) ^ 0x13198A2E03707344, word(1) ^ hash) ^
           fold_multiply(word(2) ^ 0xA4093822299F31D0, word(3) ^ 0x082EFA98EC4E6C89);
    if (is_short || size <= block_size) [[likely]] {
      return (hash * 0x9E3779B97F4A7C15) >> 32;
    }
  }
}

constexpr char no_text[block_size] = {};

template <bool is_short, class TextOf>
void fill_keys(std::span<Key> keys, TextOf text_of) {
  for (size_t row = 0; row < keys.size(); ++row) {
    const std::string_view text = text_of(row);
    const char* data = text.data() ? text.data() : no_text;
    keys[row] = {data, hash_text<is_short>(data, text.size()), static_cast<uint32_t>(text.size())};
  }
}

void fill_keys(std::span<Key> keys, const std::string_view* texts) {
  const auto text_of = [texts](size_t row) { return texts[row]; };
  const bool all_short =
      std::all_of(texts, texts + keys.size(), [](std::string_view text) { return text.size() <= 16; });
  all_short ? fill_keys<true>(keys, text_of) : fill_keys<false>(keys, text_of);
}

/// An integer's key is its slot, where it lies, or no bytes for a null.
template <class Integer>
void fill_integer_keys(std::span<Key> keys, const Vector& integers) {
  const auto slot = [slots = integers.values<char>()](size_t row, size_t size) {
    return std::string_view{slots + row * sizeof(Integer), size};
  };
  if (const uint8_t* nulls = integers.nulls) {
    fill_keys<true>(keys, [=](size_t row) { return slot(row, nulls[row] ? 0 : sizeof(Integer)); });
  } else {
    fill_keys<true>(keys, [=](size_t row) { return slot(row, sizeof(Integer)); });
  }
}

template <class Slot, class SlotOf>
const Slot* read_keys(std::span<const Key> keys, Arena& arena, SlotOf slot_of) {
  auto* slots = arena.allocate<Slot>(keys.size());
  std::ranges::transform(keys, slots, slot_of);
  return slots;
}

}  // namespace

KeyCodec::KeyCodec(std::vector<Type> types) : types_{std::move(types)} {
  const bool one_slot =
      types_.size() == 1 && (types_[0].is_textual() || types_[0] == Kind::int32 || types_[0] == Kind::int64);
  form_ = !std::ranges::all_of(types_, has_one_spelling) ? Form::sort_key : one_slot ? Form::slot : Form::row;
}

std::span<Key> KeyCodec::encode(const Batch& columns, uint32_t null_group, Arena& arena) const {
  const auto keys = arena.allocate_span<Key>(columns.rows);
  if (form_ != Form::slot) {
    fill_keys(keys, (form_ == Form::row ? encode_rows(columns, arena, arena) : sort_keys(columns, {}, arena)).data());
  } else if (types_[0] == Kind::int32) {
    fill_integer_keys<int32_t>(keys, columns[0]);
  } else if (types_[0] == Kind::int64) {
    fill_integer_keys<int64_t>(keys, columns[0]);
  } else {
    fill_keys(keys, columns[0].values<std::string_view>());
  }
  const uint32_t salt = null_group + (form_ == Form::slot);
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
  auto* nulls = arena.allocate<uint8_t>(keys.size());
  const uint32_t empty_hash = hash_text<true>(no_text, 0);
  for (size_t row = 0; row < keys.size(); ++row) {
    nulls[row] = keys[row].size == 0 && keys[row].hash != empty_hash;
  }
  const void* slots = nullptr;
  if (types_[0] == Kind::int32) {
    slots = read_keys<int32_t>(keys, arena, [](const Key& key) { return load<int32_t>(key.data); });
  } else if (types_[0] == Kind::int64) {
    slots = read_keys<int64_t>(keys, arena, [](const Key& key) { return load<int64_t>(key.data); });
  } else {
    slots = read_keys<std::string_view>(keys, arena, &Key::text);
  }
  const auto column = arena.allocate_span<Vector>(1);
  column[0] = {.type = types_[0],
               .size = keys.size(),
               .data = slots,
               .nulls = std::memchr(nulls, 1, keys.size()) ? nulls : nullptr};
  return {column, keys.size()};
}

}  // namespace trotter
