// Between text and bytes.

#include <algorithm>

#include "runtime/error.hpp"
#include "udf/datetime/text_cache.hpp"
#include "udf/hive/scalar/characters.hpp"
#include "udf/hive/scalar/forms.hpp"
#include "udf/string/digest.hpp"
#include "udf/string/letter_case.hpp"
#include "udf/string/url.hpp"

namespace trotter::hive {
namespace {

constexpr char32_t byte_order_mark = 0xFEFF;

struct Encoding {
  /// Nothing for UTF-16.
  std::optional<Charset> charset;
  bool little_endian = false;
  /// The bytes start with a mark that says which their order is.
  bool marked = false;
};

Encoding find_encoding(Text name) {
  const bool little_endian = equals_ignoring_case(name, "UTF-16LE");
  const bool marked = equals_ignoring_case(name, "UTF-16");
  if (little_endian || marked || equals_ignoring_case(name, "UTF-16BE")) {
    return {.little_endian = little_endian, .marked = marked};
  }
  return {.charset = find_charset(name)};
}

Text encode_utf16(Text text, Encoding encoding, std::u16string& units, Arena& arena) {
  to_utf16(text, units);
  units.insert(0, encoding.marked && !text.empty(), byte_order_mark);
  char* const start = arena.allocate(units.size() * 2);
  char* out = start;
  for (const char16_t unit : units) {
    out = store(out, encoding.little_endian ? unit : std::byteswap(unit));
  }
  return {start, out};
}

std::optional<Text> encode_narrow(Text text, Charset charset, Arena& arena) {
  char* const start = arena.allocate(text.size());
  char* out = start;
  while (!text.empty()) {
    const char32_t character = utf8::take_character(text);
    if (character > highest_character(charset)) {
      return std::nullopt;
    }
    *out++ = static_cast<char>(character);
  }
  return Text{start, out};
}

std::optional<Text> decode_utf16(Text bytes, Encoding encoding, Arena& arena) {
  if (bytes.size() % 2 != 0) {
    return std::nullopt;
  }
  if (encoding.marked && (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF"))) {
    encoding.little_endian = bytes[0] == '\xFF';
    bytes.remove_prefix(2);
  }
  const auto unit_at = [&](size_t at) -> char32_t {
    const char16_t unit = at < bytes.size() ? load<char16_t>(bytes.data() + at) : 0;
    return encoding.little_endian ? unit : std::byteswap(unit);
  };
  char* const start = arena.allocate(bytes.size() * 2 + 4);
  char* out = start;
  for (size_t at = 0; at < bytes.size(); at += 2) {
    char32_t character = unit_at(at);
    if (character >> 10 == 0xD800 >> 10 && unit_at(at + 2) >> 10 == 0xDC00 >> 10) {
      at += 2;
      character = 0x10000 + ((character & 0x3FF) << 10 | (unit_at(at) & 0x3FF));
    }
    if (character >> 11 == 0xD800 >> 11) {
      return std::nullopt;
    }
    out = utf8::encode(character, out);
  }
  return Text{start, out};
}

Text decode_latin1(Text bytes, Arena& arena) {
  char* const start = arena.allocate(bytes.size() * 2 + 2);
  char* out = start;
  for (const uint8_t byte : bytes) {
    out = utf8::encode(byte, out);
  }
  arena.trim(out);
  return {start, out};
}

std::optional<Text> decode(Text bytes, Encoding encoding, Arena& arena) {
  if (!encoding.charset) {
    return decode_utf16(bytes, encoding, arena);
  }
  if (encoding.charset == Charset::latin1) {
    return decode_latin1(bytes, arena);
  }
  const bool valid = encoding.charset == Charset::utf8 ? utf8::is_valid(bytes) : utf8::is_ascii(bytes);
  return valid ? std::optional{bytes} : std::nullopt;
}

BoundFunction bind_encode(const Call& call) {
  return bind_rows([encodings = TextCache<find_encoding>{call.arguments[1]}, units = std::u16string{}](
                       Text text, Text name, Arena& arena) mutable {
    const Encoding encoding = encodings.get(name);
    if (!encoding.charset) {
      return Binary{encode_utf16(text, encoding, units, arena)};
    }
    const std::optional<Text> bytes =
        encoding.charset == Charset::utf8 ? text : encode_narrow(text, *encoding.charset, arena);
    if (!bytes) {
      fail("{} has a character that {} lacks", quote(text), name);
    }
    return Binary{*bytes};
  });
}

BoundFunction bind_decode(const Call& call) {
  return bind_rows(
      [encodings = TextCache<find_encoding>{call.arguments[1]}](Binary bytes, Text name, Arena& arena) mutable {
        const std::optional<Text> text = decode(bytes.value, encodings.get(name), arena);
        if (!text) {
          fail("the bytes {} are not valid {}", quote(to_hex(bytes.value, arena)), name);
        }
        return *text;
      });
}

Binary unbase64(Text text, Arena& arena) {
  return {from_any_base64(text, arena)};
}

}  // namespace

void register_encodings(FunctionRegistry& registry) {
  registry.add({.hive = "base64",
                .usage = "bytes",
                .summary = "Bytes as Base64, on one line.",
                .example = "encode('teas', 'UTF-8')",
                .gives = "dGVhcw=="},
               on_text_or_binary(scalar<to_base64>()));
  registry.add({.hive = "unbase64",
                .usage = "text",
                .summary = "The bytes that Base64 stands for. Other characters are skipped.",
                .example = "'dGVhcw'",
                .gives = "teas"},
               {scalar<unbase64>()});
  registry.add({.hive = "encode",
                .usage = "text, charset",
                .summary = "Text as bytes in UTF-8, UTF-16, UTF-16BE, UTF-16LE, ISO-8859-1 or US-ASCII.",
                .example = "'tea', 'US-ASCII'",
                .gives = "tea"},
               {{.parameters = std::vector<Type>(2, Kind::string), .bind = bind_encode}});
  registry.add({.hive = "decode",
                .usage = "bytes, charset",
                .summary = "The text that bytes stand for, in one of the character sets that encode takes.",
                .example = "unhex('636166E9'), 'ISO-8859-1'",
                .gives = "café"},
               {{.parameters = std::vector<Type>{Binary::type(), Kind::string}, .bind = bind_decode}});
}

}  // namespace trotter::hive
