#include "runtime/vector/sort_key.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>
#include <string>
#include <vector>

#include "runtime/datetime.hpp"
#include "runtime/dynamic.hpp"
#include "runtime/vector/visit.hpp"

// A value's key is 0 for null, or else 1 and a body. Descending keys have every bit inverted.

namespace trotter {
namespace {

constexpr size_t longest_fixed_key = 17;

/// A number whose bytes, as they lie in memory, are in the order of the slots.
template <class Slot>
auto ordered_bytes(Slot slot) {
  if constexpr (std::is_same_v<Slot, bool>) {
    return uint8_t{slot};
  } else if constexpr (std::is_same_v<Slot, DateTime>) {
    return ordered_bytes(slot.millis());
  } else if constexpr (std::is_floating_point_v<Slot>) {
    using Integer = std::conditional_t<sizeof(Slot) == 4, int32_t, int64_t>;
    const auto bits = std::bit_cast<Integer>(std::isnan(slot) ? std::numeric_limits<Slot>::quiet_NaN() : slot);
    return ordered_bytes<Integer>(bits < 0 ? bits ^ std::numeric_limits<Integer>::max() : bits);
  } else {
    return std::byteswap(static_cast<std::make_unsigned_t<Slot>>(slot ^ std::numeric_limits<Slot>::min()));
  }
}

[[gnu::always_inline]] inline char* write_fixed(char* to, Kind kind, const char* slot) {
  if (kind == Kind::int128) {
    return store(store(to, ordered_bytes(load<int64_t>(slot + 8))), std::byteswap(load<uint64_t>(slot)));
  }
  return visit_fixed(kind, [&]<class Slot> { return store(to, ordered_bytes(load<Slot>(slot))); });
}

/// Text ends with a 0, so its own 0 and 1 are written as two bytes.
char* write_escaped(char* to, std::string_view text) {
  for (const char byte : text) {
    if (static_cast<uint8_t>(byte) <= 1) {
      *to++ = 1;
      *to++ = static_cast<char>(byte + 1);
    } else {
      *to++ = byte;
    }
  }
  return store(to, '\0');
}

[[gnu::always_inline]] inline char* write_text(char* to, std::string_view text) {
  constexpr uint64_t ones = 0x0101010101010101;
  for (size_t i = 0; i < text.size(); i += 8) {
    const auto word = load<uint64_t>(text.data() + i);
    const uint64_t below_two = (word - 2 * ones) & ~word & (0x80 * ones);
    if (below_two != 0 && i + std::countr_zero(below_two) / 8 < text.size()) [[unlikely]] {
      return write_escaped(to, text);
    }
    store(to + i, word);
  }
  return store(to + text.size(), '\0');
}

/// May change seven bytes past the end.
void invert(char* start, const char* end) {
  for (; start < end; start += 8) {
    store(start, ~load<uint64_t>(start));
  }
}

/// The sign, then where the point falls, then the digits without the zeros at either end.
void append_decimal(std::string_view text, ByteBuffer& out) {
  const std::string_view mantissa = text.substr(0, text.find('E'));
  const size_t first = mantissa.find_first_of("123456789");
  if (first == std::string_view::npos) {
    out.append('\2');
    return;
  }
  int64_t exponent = 0;
  if (mantissa.size() < text.size()) {
    std::from_chars(text.begin() + mantissa.size() + 1 + text.contains('+'), text.end(), exponent);
  }
  const size_t point = std::min(mantissa.find('.'), mantissa.size());
  exponent += static_cast<int64_t>(point - first) + (first > point);

  out.append(text.starts_with('-') ? '\1' : '\3');
  char* const body = out.reserve(mantissa.size() + longest_fixed_key);
  char* end = store(body, ordered_bytes(exponent));
  end = std::remove_copy(&mantissa[first], &mantissa[mantissa.find_last_of("123456789")] + 1, end, '.');
  end = store(end, '\0');
  if (text.starts_with('-')) {
    invert(body, end);
  }
  out.commit(end);
}

void append_size(size_t size, ByteBuffer& out) {
  out.append_raw(std::byteswap(static_cast<uint32_t>(size)));
}

/// Appends the size and the members' keys in ascending order. `append_next` appends the key of each in turn.
template <class AppendNext>
void append_unordered(size_t size, ByteBuffer& out, AppendNext&& append_next) {
  append_size(size, out);
  const size_t start = out.size();
  std::vector<std::string> keys;
  for (size_t i = 0; i < size; ++i) {
    append_next(i);
    keys.emplace_back(out.view().substr(start));
    out.truncate(start);
  }
  std::ranges::sort(keys);
  for (const std::string& key : keys) {
    out.append(key);
  }
}

void append_textual(Kind kind, std::string_view text, ByteBuffer& out);

void append_dynamic_key(Dynamic value, ByteBuffer& out) {
  if (value.is_null()) {
    out.append('\0');
    return;
  }
  // Values of different kinds go by kind, except that text and bytes are one.
  const Kind kind = value.kind() == Kind::bytes ? Kind::string : value.kind();
  out.append(static_cast<char>(1 + static_cast<int>(kind)));
  if (kind < Kind::string) {
    out.commit(write_fixed(out.reserve(longest_fixed_key), kind, value.text().data()));
  } else if (kind < Kind::tuple) {
    append_textual(kind, value.text(), out);
  } else if (kind == Kind::open_tuple) {
    append_size(value.size(), out);
    for (const Dynamic field : value) {
      append_dynamic_key(field, out);
    }
  } else {
    append_unordered(value.size(), out, [&, member = value.begin()](size_t) mutable {
      for (int part = 0; part < (kind == Kind::map ? 2 : 1); ++part, ++member) {
        append_dynamic_key(*member, out);
      }
    });
  }
}

void append_textual(Kind kind, std::string_view text, ByteBuffer& out) {
  if (kind == Kind::dynamic) {
    append_dynamic_key(Dynamic{text}, out);
  } else if (kind == Kind::big_integer || kind == Kind::big_decimal) {
    append_decimal(text, out);
  } else {
    out.commit(write_text(out.reserve(2 * text.size() + 1), text));
  }
}

void append_key(const Vector& vector, size_t row, ByteBuffer& out) {
  const Type type = vector.type;
  out.append(static_cast<char>(!vector.is_null(row)));
  if (vector.is_null(row)) {
    return;
  }
  if (type.is_textual()) {
    append_textual(type.kind(), vector.text(row), out);
  } else if (type == Kind::tuple) {
    for (const Vector& field : vector.fields()) {
      append_key(field, row, out);
    }
  } else if (type == Meaning::array) {
    for (size_t element = vector.range(row).start; element < vector.range(row).end(); ++element) {
      out.append('\1');
      append_key(vector.elements(), element, out);
    }
    out.append('\0');
  } else if (type == Kind::open_tuple) {
    append_size(vector.range(row).size, out);
    for (size_t element = vector.range(row).start; element < vector.range(row).end(); ++element) {
      append_key(vector.elements(), element, out);
    }
  } else if (type.is_ranged()) {
    const Range range = vector.range(row);
    append_unordered(range.size, out, [&](size_t i) { append_key(vector.elements(), range.start + i, out); });
  } else {
    out.commit(write_fixed(out.reserve(longest_fixed_key), type.kind(), vector.values<char>() + row * type.width()));
  }
}

/// A column as the row loop reads it. One of a rarer type has its keys made beforehand.
struct KeyColumn {
  Vector vector;
  const std::string_view* ready_keys = nullptr;
  SortOrder order;
};

const std::string_view* make_ready_keys(const Vector& vector, Arena& arena) {
  auto* keys = arena.allocate<std::string_view>(vector.size);
  ByteBuffer key{arena.budget()};
  for (size_t row = 0; row < vector.size; ++row) {
    key.clear();
    append_key(vector, row, key);
    keys[row] = arena.copy(key.view());
  }
  return keys;
}

/// Keys of fixed slots with no nulls are all of one size, so each column can have a loop of its own.
std::span<std::string_view> fixed_keys(const Batch& batch, std::span<const KeyColumn> columns, Arena& arena) {
  size_t size = 0;
  for (const KeyColumn& column : columns) {
    size += 1 + column.vector.type.width();
  }
  const auto keys = arena.allocate_span<std::string_view>(batch.rows);
  char* const start = arena.allocate(size * batch.rows);
  for (size_t row = 0; row < keys.size(); ++row) {
    keys[row] = {start + row * size, size};
  }
  char* first = start;
  for (const KeyColumn& column : columns) {
    visit_fixed(column.vector.type.kind(), [&]<class Slot> {
      const Slot* slots = column.vector.values<Slot>();
      const int flip = column.order.descending ? -1 : 0;
      for (size_t row = 0, rows = keys.size(); row < rows; ++row) {
        const auto body = ordered_bytes(slots[row]);
        store(store(first + row * size, static_cast<char>(1 ^ flip)), static_cast<decltype(body)>(body ^ flip));
      }
      first += 1 + sizeof(Slot);
    });
  }
  return keys;
}

}  // namespace

std::span<std::string_view> sort_keys(const Batch& batch, std::span<const SortOrder> orders, Arena& arena) {
  const auto columns = arena.allocate_span<KeyColumn>(batch.columns.size());
  size_t bound = 0;
  for (size_t i = 0; i < columns.size(); ++i) {
    const Vector& vector = batch[i];
    columns[i] = {vector, vector.type.kind() > Kind::bytes ? make_ready_keys(vector, arena) : nullptr,
                  i < orders.size() ? orders[i] : SortOrder{}};
    bound += batch.rows * longest_fixed_key;
    if (vector.type.kind() >= Kind::string) {
      const std::string_view* texts = columns[i].ready_keys ? columns[i].ready_keys : vector.values<std::string_view>();
      for (size_t row = 0; row < batch.rows; ++row) {
        bound += 2 * texts[row].size();
      }
    }
  }
  if (std::ranges::all_of(batch.columns,
                          [](const Vector& each) { return is_fixed(each.type.kind()) && !each.nulls; })) {
    return fixed_keys(batch, columns, arena);
  }

  const auto keys = arena.allocate_span<std::string_view>(batch.rows);
  char* to = arena.allocate(bound);
  for (size_t row = 0; row < keys.size(); ++row) {
    const char* key = to;
    for (const auto& [vector, ready_keys, order] : columns) {
      char* start = to;
      if (vector.is_null(row)) {
        to = store(to, order.nulls_highest ? '\2' : '\0');
      } else if (ready_keys) {
        to = copy_padded(to, ready_keys[row]);
      } else if (vector.type.is_textual()) {
        to = write_text(store(to, '\1'), vector.text(row));
      } else {
        to = write_fixed(store(to, '\1'), vector.type.kind(), vector.values<char>() + row * vector.type.width());
      }
      if (order.descending) {
        invert(start, to);
      }
    }
    keys[row] = {key, to};
  }
  arena.trim(to);
  return keys;
}

}  // namespace trotter
