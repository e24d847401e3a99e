#include "udf/string/digest.hpp"

#include <openssl/evp.h>

#include <algorithm>
#include <array>

#include "runtime/error.hpp"
#include "runtime/memory/bytes.hpp"
#include "udf/string/text_kernel.hpp"

namespace trotter {
namespace {

unsigned char* as_unsigned(char* bytes) {
  return reinterpret_cast<unsigned char*>(bytes);
}

const unsigned char* as_unsigned(const char* bytes) {
  return reinterpret_cast<const unsigned char*>(bytes);
}

bool is_base64_digit(char digit) {
  return (digit >= '/' && digit <= '9') || ((digit | 0x20) >= 'a' && (digit | 0x20) <= 'z') || digit == '+';
}

}  // namespace

Digest::Digest(const std::string& algorithm)
    : algorithm_{EVP_MD_fetch(nullptr, algorithm.c_str(), nullptr), EVP_MD_free},
      context_{EVP_MD_CTX_new(), EVP_MD_CTX_free} {
  if (!algorithm_) {
    fail("there is no digest called {}", quote(algorithm));
  }
}

Digest::Digest(const Digest& other) : algorithm_{other.algorithm_}, context_{EVP_MD_CTX_new(), EVP_MD_CTX_free} {}

std::string_view Digest::of(std::string_view bytes) {
  static_assert(sizeof result_ == EVP_MAX_MD_SIZE);
  unsigned size = 0;
  if (!EVP_DigestInit_ex2(context_.get(), algorithm_.get(), nullptr) ||
      !EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()) ||
      !EVP_DigestFinal_ex(context_.get(), as_unsigned(result_.data()), &size)) {
    fail("OpenSSL could not compute a digest with {}", EVP_MD_get0_name(algorithm_.get()));
  }
  return {result_.data(), size};
}

BoundFunction bind_hex_digest(const std::string& algorithm) {
  return keeping_ascii(bind_rows([digest = Digest{algorithm}](std::string_view bytes, Arena& arena) mutable {
    return to_hex(digest.of(bytes), arena);
  }));
}

std::string_view to_hex(std::string_view bytes, Arena& arena) {
  static constexpr auto pairs = [] {
    constexpr std::string_view digits = "0123456789abcdef";
    std::array<std::array<char, 2>, 256> table{};
    for (size_t byte = 0; byte < table.size(); ++byte) {
      table[byte] = {digits[byte >> 4], digits[byte & 15]};
    }
    return table;
  }();
  char* const start = arena.allocate(bytes.size() * 2);
  char* out = start;
  for (const uint8_t byte : bytes) {
    out = store(out, pairs[byte]);
  }
  return {start, out};
}

std::string_view to_base64(std::string_view bytes, Arena& arena) {
  char* const start = arena.allocate(bytes.size() / 3 * 4 + 5);
  return {start,
          start + EVP_EncodeBlock(as_unsigned(start), as_unsigned(bytes.data()), static_cast<int>(bytes.size()))};
}

std::string_view from_base64(std::string_view text, Arena& arena) {
  char* const digits = arena.allocate(text.size() + 3);
  const size_t count = std::ranges::copy_if(text, digits, is_base64_digit).out - digits;
  const bool padded = text.contains('=');
  const size_t size = padded ? count * 3 / 4 : count / 4 * 3;
  std::fill_n(digits + count, 3, 'A');
  char* const start = arena.allocate(size + 3);
  EVP_DecodeBlock(as_unsigned(start), as_unsigned(digits), static_cast<int>((size + 2) / 3 * 4));
  return {start, size};
}

std::string_view from_any_base64(std::string_view text, Arena& arena) {
  char* const digits = arena.allocate(text.size() + 1);
  char* end = digits;
  for (const char digit : text.substr(0, text.find('='))) {
    *end++ = digit == '-' ? '+' : digit == '_' ? '/' : digit;
  }
  *end++ = '=';
  return from_base64({digits, end}, arena);
}

}  // namespace trotter
