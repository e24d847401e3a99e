#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "runtime/memory/arena.hpp"

namespace trotter {

/// The parts of a URL, as java.net.URL finds them. None is decoded, and all but the protocol point into its text.
struct Url {
  /// In lower case, and not padded.
  std::string_view protocol;
  std::optional<std::string_view> authority;
  std::optional<std::string_view> user;
  std::string_view host;
  std::optional<int32_t> port;
  std::string_view path;
  std::optional<std::string_view> query;
  std::optional<std::string_view> fragment;
};

/// Nothing if it is malformed, or has a protocol that Java does not know.
std::optional<Url> parse_url(std::string_view text);

enum class Charset : uint8_t { utf8, latin1, ascii };

constexpr char32_t highest_character(Charset charset) {
  return charset == Charset::utf8 ? 0x10FFFF : charset == Charset::latin1 ? 0xFF : 0x7F;
}

/// By any of its usual names. Throws Error if there is none.
Charset find_charset(std::string_view name);

/// Java's `URLDecoder.decode`. Throws Error for a `%` that lacks its two digits.
std::string_view url_decode(std::string_view text, Charset charset, Arena& arena);
/// Java's `URLEncoder.encode`.
std::string_view url_encode(std::string_view text, Charset charset, Arena& arena);

}  // namespace trotter
