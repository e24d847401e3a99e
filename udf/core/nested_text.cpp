#include "udf/core/nested_text.hpp"

#include <hwy/highway.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <string>
#include <vector>

#include "runtime/memory/bytes.hpp"
#include "runtime/vector/builder.hpp"
#include "udf/core/cast_parts.hpp"
#include "udf/core/map_keys.hpp"

namespace trotter {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Walks the brackets, commas and `#`s of padded text, which it finds a window of 32 or 64 bytes at a time.
template <size_t window_size = 32>
class Marks {
 public:
  Marks(const char* start, const char* end) : window_{start}, end_{end}, bits_{find_marks(start)} {}

  /// Null if there are no more.
  const char* next() {
    while (bits_ == 0) [[unlikely]] {
      window_ += window_size;
      if (window_ >= end_) {
        return nullptr;
      }
      bits_ = find_marks(window_);
    }
    const char* mark = window_ + std::countr_zero(bits_);
    bits_ &= bits_ - 1;
    return mark < end_ ? mark : nullptr;
  }

  const char* next(char wanted) {
    const char* mark = next();
    while (mark && *mark != wanted) {
      mark = next();
    }
    return mark;
  }

 private:
  [[nodiscard, gnu::always_inline]] uint64_t find_marks(const char* window) const {
    // The padding covers only 32 bytes. Marks that seem to lie past the end are never given.
    return window_size == 32 ? find_in_32(window) : find_in_32(window) | find_in_32(std::min(window + 32, end_)) << 32;
  }

  [[gnu::always_inline]] static uint64_t find_in_32(const char* window) {
    constexpr hn::CappedTag<uint8_t, 16> lanes;
    uint64_t bits = 0;
#pragma GCC unroll 2
    for (size_t offset = 0; offset < 32; offset += hn::MaxLanes(lanes)) {
      const auto bytes = hn::LoadU(lanes, reinterpret_cast<const uint8_t*>(window) + offset);
      // One bit tells `(` from `)`, and another tells square brackets from braces.
      const auto braces = hn::Or(bytes, hn::Set(lanes, 0x20));
      const auto round = hn::Eq(hn::Or(bytes, hn::Set(lanes, 1)), hn::Set(lanes, ')'));
      const auto square = hn::Or(hn::Eq(braces, hn::Set(lanes, '{')), hn::Eq(braces, hn::Set(lanes, '}')));
      const auto separators = hn::Or(hn::Eq(bytes, hn::Set(lanes, ',')), hn::Eq(bytes, hn::Set(lanes, '#')));
      bits |= hn::BitsFromMask(lanes, hn::Or(hn::Or(round, square), separators)) << offset;
    }
    return bits;
  }

  const char* window_;
  const char* end_;
  uint64_t bits_;
};

/// Where the first `one` or `other` is, or null. In well-formed text it is the very next character.
const char* skip_to(const char* at, const char* end, char one, char other) {
  for (; at < end; ++at) {
    if (*at == one || *at == other) {
      return at;
    }
  }
  return nullptr;
}

/// The rest of `find_member_end`, from the first mark that does not end the member.
const char* skip_brackets(const char* at, const char* end, char closer) {
  std::string awaited;
  Marks marks{at, end};
  while (const char* mark = marks.next()) {
    if (awaited.empty() && (*mark == ',' || *mark == closer)) {
      return mark;
    }
    if (*mark == '(' || *mark == '[' || *mark == '{') {
      awaited += *mark == '(' ? ')' : *mark == '[' ? ']' : '}';
    } else if (awaited.ends_with(*mark)) {
      awaited.pop_back();
    } else if (*mark != ',' && *mark != '#' && (awaited.empty() || closer == ')')) {
      // Within other brackets, a map lets a stray closing bracket pass, and a tuple does not.
      break;
    }
  }
  return nullptr;
}

/// The comma or `closer` that ends a member, passing over brackets that the member opens; null if there is none.
/// It leaves `marks` just past that.
template <size_t window_size>
[[gnu::always_inline]] inline const char* find_member_end(Marks<window_size>& marks, const char* end, char closer) {
  const char* mark = marks.next();
  if (mark && *mark != ',' && *mark != closer && (mark = skip_brackets(mark, end, closer))) {
    marks = {mark + 1, end};
  }
  return mark;
}

// Each `read` adds one row to a builder, and returns where it stopped. For malformed text it returns null, and may
// leave part of a row. All of them pass over whatever comes before an opening bracket, or after a closing one.

const char* read_nested(const char* at, const char* end, VectorBuilder& builder);

const char* read_typed_fields(const char* at, const char* end, VectorBuilder& tuple) {
  const size_t width = tuple.type().fields().size();
  for (size_t position = 0; position < width; ++position) {
    VectorBuilder& field = tuple.child(position);
    const char delimiter = position + 1 == width ? ')' : ',';
    const char* stop = nullptr;
    if (field.type().is_nested()) {
      const char* rest = read_nested(at, end, field);
      stop = rest ? skip_to(rest, end, delimiter, delimiter) : nullptr;
    } else if ((stop = Marks{at, end}.next(delimiter))) {
      field.append(std::string_view{at, stop});
    }
    if (!stop) {
      return nullptr;
    }
    at = stop + 1;
  }
  tuple.end_row();
  return at;
}

const char* read_untyped_fields(const char* at, const char* end, VectorBuilder& tuple) {
  for (Marks marks{at, end};;) {
    const char* stop = find_member_end(marks, end, ')');
    if (!stop) {
      return nullptr;
    }
    tuple.child().append(std::string_view{at, stop});
    at = stop + 1;
    if (*stop == ')') {
      tuple.end_row();
      return at;
    }
  }
}

/// Requires that `at` is the opening bracket.
const char* read_tuple(const char* at, const char* end, VectorBuilder& tuple) {
  return tuple.type() == Kind::tuple ? read_typed_fields(at + 1, end, tuple) : read_untyped_fields(at + 1, end, tuple);
}

const char* read_bag(const char* at, const char* end, VectorBuilder& bag) {
  at = skip_to(at, end, '{', '{');
  while (at && *at != '}') {
    at = skip_to(at + 1, end, '(', '}');
    if (at && *at == '(') {
      const char* rest = read_tuple(at, end, bag.child());
      at = rest ? skip_to(rest, end, ',', '}') : nullptr;
    }
  }
  if (!at) {
    return nullptr;
  }
  bag.end_row();
  return at + 1;
}

const char* read_map(const char* at, const char* end, VectorBuilder& map) {
  const char* stop = skip_to(at, end, '[', '[');
  if (!stop) {
    return nullptr;
  }
  stop += stop + 1 < end && stop[1] == ']';
  VectorBuilder& entries = map.child();
  VectorBuilder& keys = entries.child(0);
  VectorBuilder& values = entries.child(1);
  const bool nested_values = values.type().is_nested();
  // One wide window often holds all of a map, so no entry waits for the one before it to be found.
  for (Marks<64> marks{stop + 1, end}; *stop != ']';) {
    const char* key = stop + 1;
    const char* hash = marks.next('#');
    if (!hash || hash == key || !(stop = find_member_end(marks, end, ']'))) {
      return nullptr;
    }
    keys.append(std::string_view{key, hash});
    if (stop == hash + 1) {
      values.append_null();
    } else if (!nested_values) {
      values.append(std::string_view{hash + 1, stop});
    } else if (!read_nested(hash + 1, stop, values)) {
      return nullptr;
    }
    entries.end_row();
  }
  map.end_row();
  return stop + 1;
}

const char* read_nested(const char* at, const char* end, VectorBuilder& builder) {
  if (builder.type() == Kind::map) {
    return read_map(at, end, builder);
  }
  if (builder.type() == Kind::list) {
    return read_bag(at, end, builder);
  }
  at = skip_to(at, end, '(', '}');
  if (at && *at == '}') {
    builder.append_null();
    return at;
  }
  return at ? read_tuple(at, end, builder) : nullptr;
}

/// Passes on the hint that the text is ASCII, and makes the keys of each map valid and distinct.
Vector finish_parsed(Vector vector, bool ascii, Arena& arena) {
  if (!vector.type.is_nested()) {
    vector.ascii = ascii;
    if (vector.type == Kind::string) {
      vector = casts::cast_text(vector, Kind::string, {.arena = arena});
    }
    return vector;
  }
  const auto children = arena.allocate_span<Vector>(vector.fields().size());
  for (size_t index = 0; index < children.size(); ++index) {
    children[index] = finish_parsed(vector.children[index], ascii, arena);
  }
  vector.children = children.data();
  return vector.type == Kind::map ? drop_repeated_keys(vector, arena) : vector;
}

Type member_text_type(Type type) {
  return type.is_nested() ? nested_text_type(type) : Kind::bytes;
}

}  // namespace

Type nested_text_type(Type type) {
  static const Type untyped_tuple = Type::open_tuple(Kind::bytes);
  if (type == Kind::map) {
    return Type::map(member_text_type(type.map_value()));
  }
  if (type == Kind::list) {
    return Type::list(type.element().is_tuple() ? nested_text_type(type.element()) : untyped_tuple);
  }
  if (type == Kind::open_tuple || type.fields().empty()) {
    return untyped_tuple;
  }
  std::vector<Field> fields;
  for (const Field& field : type.fields()) {
    fields.push_back({.type = member_text_type(field.type)});
  }
  return Type::tuple(std::move(fields));
}

Vector parse_nested_text(const Vector& text, Type type, Arena& arena) {
  VectorBuilder builder{nested_text_type(type), arena, text.size};
  for (size_t row = 0; row < text.size; ++row) {
    const std::string_view value = text.text(row);
    if (value.empty()) {
      builder.append_null();
    } else if (!read_nested(value.begin(), value.end(), builder)) {
      builder.truncate(row);
      builder.append_null();
    }
  }
  return finish_parsed(builder.finish(), casts::is_ascii(text), arena);
}

}  // namespace trotter
