#include "udf/string/url.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "runtime/error.hpp"
#include "runtime/text/number_text.hpp"
#include "udf/string/letter_case.hpp"
#include "udf/string/text_kernel.hpp"

namespace trotter {
namespace {

using Text = std::string_view;

constexpr Text protocols[] = {"http", "https", "ftp", "file", "jar", "mailto"};

/// False if the host or port is malformed.
bool read_authority(Text authority, Url& url) {
  url.authority = authority;
  if (const size_t at = authority.find('@'); at != Text::npos) {
    const bool only = at == authority.rfind('@');
    url.user = only ? std::optional{authority.substr(0, at)} : std::nullopt;
    authority = only ? authority.substr(at + 1) : authority.substr(0, 0);
  }
  const bool bracketed = authority.starts_with('[');
  url.host = authority.substr(0, bracketed ? authority.find(']') + 1 : authority.find(':'));
  const Text port = authority.substr(url.host.size());
  if (port.empty() || port == ":" || port == ":-1") {
    return true;
  }
  url.port = parse_java<int32_t>(port.substr(1));
  return port[0] == ':' && url.port >= 0;
}

}  // namespace

std::optional<Url> parse_url(Text text) {
  text = java_trim(text);
  text = text.substr(equals_ignoring_case(text.substr(0, text.find(':')), "url") ? std::min(4UZ, text.size()) : 0);
  const size_t colon = text.find(':');
  const auto* protocol =
      std::ranges::find_if(protocols, [&](Text known) { return equals_ignoring_case(text.substr(0, colon), known); });
  if (colon == Text::npos || protocol == std::end(protocols)) {
    return std::nullopt;
  }
  const size_t hash = text.find('#');
  const auto fragment = hash == Text::npos ? std::nullopt : std::optional{text.substr(hash + 1)};
  text = text.substr(0, hash).substr(colon + 1);
  Url url{
      .protocol = *protocol, .host = text.substr(0, 0), .path = text.substr(0, text.find('?')), .fragment = fragment};
  if (url.path.size() < text.size()) {
    url.query = text.substr(url.path.size() + 1);
  }
  if (url.path.starts_with("//") && !url.path.starts_with("////")) {
    const Text authority = url.path.substr(0, url.path.find('/', 2)).substr(2);
    url.path.remove_prefix(2 + authority.size());
    if (!read_authority(authority, url)) {
      return std::nullopt;
    }
  }
  return url;
}

Charset find_charset(Text name) {
  constexpr std::pair<Text, Charset> names[] = {{"UTF-8", Charset::utf8},        {"UTF8", Charset::utf8},
                                                {"ISO-8859-1", Charset::latin1}, {"ISO8859_1", Charset::latin1},
                                                {"latin1", Charset::latin1},     {"US-ASCII", Charset::ascii},
                                                {"ASCII", Charset::ascii}};
  for (const auto& [known, charset] : names) {
    if (name == known || equals_ignoring_case(name, known)) {
      return charset;
    }
  }
  fail("the character set {} is not supported; use UTF-8, ISO-8859-1 or US-ASCII", quote(name));
}

Text url_decode(Text text, Charset charset, Arena& arena) {
  char* const start = arena.allocate(text.size());
  char* out = start;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '%') {
      *out++ = text[at] == '+' ? ' ' : text[at];
      continue;
    }
    const Text digits = text.substr(at + 1, 2);
    uint8_t byte = 0;
    if (std::from_chars(digits.begin(), digits.end(), byte, 16).ptr - digits.begin() != 2) {
      fail("cannot decode {}: a '%' needs two hexadecimal digits after it", quote(text));
    }
    at += 2;
    out = charset == Charset::utf8 ? store(out, byte)
                                   : utf8::encode(byte > highest_character(charset) ? 0xFFFD : byte, out);
  }
  arena.trim(out);
  return utf8::repair({start, out}, arena);
}

Text url_encode(Text text, Charset charset, Arena& arena) {
  char* const start = arena.allocate(text.size() * 3);
  char* out = start;
  while (!text.empty()) {
    char32_t unit = static_cast<uint8_t>(text[0]);
    if (charset == Charset::utf8) {
      text.remove_prefix(1);
    } else if (unit = utf8::take_character(text); unit > highest_character(charset)) {
      unit = '?';
    }
    if (unit < 0x80 && (std::isalnum(static_cast<int>(unit)) || Text{" .-*_"}.contains(static_cast<char>(unit)))) {
      *out++ = unit == ' ' ? '+' : static_cast<char>(unit);
    } else {
      constexpr Text digits = "0123456789ABCDEF";
      *out++ = '%';
      *out++ = digits[unit >> 4];
      *out++ = digits[unit & 15];
    }
  }
  arena.trim(out);
  return {start, out};
}

}  // namespace trotter
