#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>

#include "runtime/memory/arena.hpp"
#include "udf/function.hpp"

struct evp_md_st;
struct evp_md_ctx_st;

namespace trotter {

/// A message digest for one thread. Give each thread a copy.
class Digest {
 public:
  /// `MD5`, `SHA-1`, `SHA-256` and so on. Throws Error if there is no such algorithm.
  explicit Digest(const std::string& algorithm);
  Digest(const Digest& other);

  /// Valid until the next call.
  std::string_view of(std::string_view bytes);

 private:
  std::shared_ptr<evp_md_st> algorithm_;
  std::shared_ptr<evp_md_ctx_st> context_;
  std::array<char, 64> result_{};
};

/// The function from text to its digest in hexadecimal.
BoundFunction bind_hex_digest(const std::string& algorithm);

/// Two digits in lower case for each byte.
std::string_view to_hex(std::string_view bytes, Arena& arena);
/// On one line, and padded with `=`.
std::string_view to_base64(std::string_view bytes, Arena& arena);
/// Skips what is not a base64 digit, and drops a last group that is not whole.
std::string_view from_base64(std::string_view text, Arena& arena);
/// Takes either alphabet, with or without its padding, and stops at the first `=`.
std::string_view from_any_base64(std::string_view text, Arena& arena);

}  // namespace trotter
