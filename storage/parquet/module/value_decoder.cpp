#include "storage/parquet/module/value_decoder.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "runtime/text/stray_bytes.hpp"
#include "runtime/text/utf8.hpp"
#include "storage/parquet/module/slots.hpp"

namespace trotter::parquet {
namespace {

[[noreturn]] void reject_short_page() {
  reject("a page has fewer values than it records");
}

template <class Physical>
void decode_exactly(pq::Decoder& decoder, void* out, size_t count) {
  const auto wanted = static_cast<int>(count);
  auto* const values = static_cast<typename Physical::c_type*>(out);
  if (dynamic_cast<pq::TypedDecoder<Physical>&>(decoder).Decode(values, wanted) != wanted) {
    reject_short_page();
  }
}

}  // namespace

ValueDecoder::ValueDecoder(const pq::ColumnDescriptor& column, LeafType type, Pool& pool, MemoryBudget& budget)
    : column_{column},
      physical_{column.physical_type()},
      plain_width_{plain_width(column)},
      type_{std::move(type)},
      pool_{pool},
      dictionary_arena_{budget} {}

void ValueDecoder::start_chunk() {
  dictionary_scope_.emplace(dictionary_arena_);
  dictionary_size_ = 0;
}

void ValueDecoder::set_dictionary(std::string_view bytes, size_t count) {
  // A byte array takes at least the bytes of its length.
  if (dictionary_size_ > 0 || physical_ == pq::Type::BOOLEAN ||
      count > bytes.size() / (plain_width_ > 0 ? plain_width_ : sizeof(uint32_t))) {
    reject("a dictionary does not have the values that it records");
  }
  start_page(pq::Encoding::PLAIN, type_.type.is_textual() ? dictionary_arena_.copy(bytes) : bytes, 0);
  char* const slots = dictionary_arena_.allocate(count * type_.type.width());
  const bool ascii_so_far = take_ascii();
  read(count, slots, dictionary_arena_);
  dictionary_ascii_ = std::exchange(ascii_, ascii_so_far);
  dictionary_ = slots;
  dictionary_size_ = count;
}

void ValueDecoder::start_page(pq::Encoding::type encoding, std::string_view bytes, int count) {
  rest_ = bytes;
  bits_read_ = 0;
  if (encoding == pq::Encoding::PLAIN) {
    method_ = Method::plain;
  } else if (encoding == pq::Encoding::PLAIN_DICTIONARY || encoding == pq::Encoding::RLE_DICTIONARY) {
    // A page of nulls may lack even the width.
    method_ = Method::dictionary;
    runs_ = bytes.empty() ? HybridReader{} : HybridReader{bytes.substr(1), static_cast<uint8_t>(bytes[0])};
  } else if (encoding == pq::Encoding::RLE && physical_ == pq::Type::BOOLEAN) {
    method_ = Method::boolean_runs;
    runs_ = {bytes.substr(std::min(bytes.size(), sizeof(uint32_t))), 1};
  } else {
    method_ = Method::library;
    library_ = pq::MakeDecoder(physical_, encoding, &column_, &pool_);
    library_->SetData(count, as_unsigned(bytes.data()), static_cast<int>(bytes.size()));
  }
}

bool ValueDecoder::take_ascii() {
  return std::exchange(ascii_, true);
}

void ValueDecoder::read(size_t count, char* out, Arena& arena) {
  if (count == 0) {
    return;
  }
  if (method_ == Method::dictionary) {
    read_dictionary(count, out, arena);
  } else if (type_.convert) {
    char* const raw = arena.allocate(count * raw_width(physical_));
    read_raw(count, raw, arena);
    type_.convert(raw, count, out, arena);
  } else if (!read_raw(count, out, arena) && type_.type == Kind::string) {
    for (std::string_view& text : std::span{reinterpret_cast<std::string_view*>(out), count}) {
      if (!utf8::is_ascii(text)) {
        ascii_ = false;
        text = read_utf8(text, arena);
      }
    }
  }
}

void ValueDecoder::read_dictionary(size_t count, char* out, Arena& arena) {
  const Arena::Scope scope{arena};
  const auto indices = arena.allocate_span<uint32_t>(count);
  runs_.read(indices);
  uint32_t beyond = 0;
  for (const auto size = static_cast<uint32_t>(dictionary_size_); const uint32_t index : indices) {
    beyond |= static_cast<uint32_t>(index >= size);
  }
  if (beyond != 0) {
    reject("a value is not in its column's dictionary");
  }
  with_slot(type_.type.width(), [&]<class Slot>(Slot) {
    const auto* const entries = reinterpret_cast<const Slot*>(dictionary_);
#pragma GCC unroll 4
    for (size_t i = 0; i < indices.size(); ++i) {
      reinterpret_cast<Slot*>(out)[i] = entries[indices[i]];
    }
  });
  ascii_ = ascii_ && dictionary_ascii_;
}

bool ValueDecoder::read_raw(size_t count, char* raw, Arena& arena) {
  if (method_ == Method::plain) {
    return read_plain(count, raw);
  }
  if (method_ == Method::library) {
    read_by_library(count, raw, arena);
    return false;
  }
  runs_.read({reinterpret_cast<uint8_t*>(raw), count});
  std::transform(raw, raw + count, raw, [](char byte) { return byte != 0; });
  return true;
}

std::string_view ValueDecoder::take_plain(size_t bytes) {
  if (bytes > rest_.size()) {
    reject_short_page();
  }
  const std::string_view taken{rest_.data(), bytes};
  rest_.remove_prefix(bytes);
  return taken;
}

template <class Take>
void ValueDecoder::take_byte_arrays(size_t count, Take take) {
  // The copy stays in registers.
  std::string_view rest = rest_;
  for (size_t i = 0; i < count; ++i) {
    const size_t size = load<uint32_t>(rest.data());
    if (sizeof(uint32_t) + size > rest.size()) {
      reject_short_page();
    }
    take(i, {rest.data() + sizeof(uint32_t), size});
    rest.remove_prefix(sizeof(uint32_t) + size);
  }
  rest_ = rest;
}

bool ValueDecoder::read_plain(size_t count, char* raw) {
  auto* const texts = reinterpret_cast<std::string_view*>(raw);
  const char* const start = rest_.data();
  if (physical_ == pq::Type::BOOLEAN) {
    if (bits_read_ + count > 8 * rest_.size()) {
      reject_short_page();
    }
    for (size_t i = 0, bit = std::exchange(bits_read_, bits_read_ + count); i < count; ++i, ++bit) {
      raw[i] = static_cast<char>(start[bit / 8] >> (bit % 8) & 1);
    }
  } else if (physical_ == pq::Type::BYTE_ARRAY) {
    take_byte_arrays(count, [&](size_t i, std::string_view bytes) { texts[i] = bytes; });
  } else if (const std::string_view bytes = take_plain(count * plain_width_);
             raw_width(physical_) == sizeof(std::string_view)) {
    for (size_t i = 0; i < count; ++i) {
      texts[i] = {start + i * plain_width_, plain_width_};
    }
  } else {
    bytes.copy(raw, bytes.size());
  }
  // Short values have lengths that pass for ASCII too, so one test usually serves them all.
  return type_.type == Kind::string && utf8::is_ascii({start, rest_.data()});
}

void ValueDecoder::read_by_library(size_t count, char* raw, Arena& arena) {
  // The decoders reuse the memory that their byte arrays point to.
  auto* const texts = reinterpret_cast<std::string_view*>(raw);
  switch (physical_) {
    case pq::Type::INT32: decode_exactly<pq::Int32Type>(*library_, raw, count); break;
    case pq::Type::INT64: decode_exactly<pq::Int64Type>(*library_, raw, count); break;
    case pq::Type::FLOAT: decode_exactly<pq::FloatType>(*library_, raw, count); break;
    case pq::Type::DOUBLE: decode_exactly<pq::DoubleType>(*library_, raw, count); break;
    case pq::Type::BYTE_ARRAY: {
      const auto values = arena.allocate_span<pq::ByteArray>(count);
      decode_exactly<pq::ByteArrayType>(*library_, values.data(), count);
      std::ranges::transform(values, texts, [&](auto value) { return arena.copy(as_text(value.ptr, value.len)); });
      break;
    }
    case pq::Type::FIXED_LEN_BYTE_ARRAY: {
      const auto values = arena.allocate_span<pq::FLBA>(count);
      decode_exactly<pq::FLBAType>(*library_, values.data(), count);
      std::ranges::transform(values, texts, [&](auto value) { return arena.copy(as_text(value.ptr, plain_width_)); });
      break;
    }
    default: reject("a page's encoding does not suit its type");
  }
}

void ValueDecoder::skip(size_t count, Arena& arena) {
  if (method_ == Method::library) {
    constexpr size_t step = 4096;
    for (; count > 0; count -= std::min(count, step)) {
      const Arena::Scope scope{arena};
      read_by_library(std::min(count, step), arena.allocate(step * raw_width(physical_)), arena);
    }
  } else if (method_ != Method::plain) {
    runs_.skip(count);
  } else if (physical_ == pq::Type::BOOLEAN) {
    bits_read_ += count;
  } else if (physical_ == pq::Type::BYTE_ARRAY) {
    take_byte_arrays(count, [](size_t, std::string_view) {});
  } else {
    take_plain(count * plain_width_);
  }
}

}  // namespace trotter::parquet
