// Digests and ciphers.

#include <openssl/evp.h>

#include <memory>

#include "runtime/error.hpp"
#include "udf/hive/scalar/forms.hpp"
#include "udf/string/checksums.hpp"
#include "udf/string/digest.hpp"

namespace trotter::hive {
namespace {

std::vector<Overload> digest_forms(const char* algorithm) {
  return on_text_or_binary({.parameters = std::vector<Type>{Kind::string},
                            .bind = [algorithm](const Call&) { return bind_hex_digest(algorithm); }});
}

BoundFunction bind_sha2(const Call& call) {
  if (!call.arguments[1].constant) {
    fail("the length that '{}' is to give must be a constant", call.name);
  }
  const int64_t bits = constant_integer(call.arguments[1]).value_or(-1);
  if (bits != 0 && bits != 224 && bits != 256 && bits != 384 && bits != 512) {
    return bind_constant(Value{Kind::string});
  }
  return bind_hex_digest(fmt::format("SHA-{}", bits == 0 ? 256 : bits));
}

int64_t crc32(Text bytes) {
  return crc32_of(bytes);
}

/// AES in ECB mode with PKCS #5 padding, for one thread. It sets a key up again only when the key changes.
class Aes {
 public:
  explicit Aes(bool encrypting) : encrypting_{encrypting} {}
  Aes(const Aes& other) : encrypting_{other.encrypting_} {}

  std::optional<Binary> operator()(Binary input, Binary key, Arena& arena) {
    const size_t key_size = key.value.size();
    if (key_size != 16 && key_size != 24 && key_size != 32) {
      return std::nullopt;
    }
    if (!encrypting_ && input.value.empty()) {
      return input;
    }
    const bool new_key = key.value != key_;
    key_ = key.value;
    const EVP_CIPHER* cipher = key_size == 16   ? EVP_aes_128_ecb()
                               : key_size == 24 ? EVP_aes_192_ecb()
                                                : EVP_aes_256_ecb();
    auto* const out = arena.allocate<uint8_t>(input.value.size() + EVP_MAX_BLOCK_LENGTH);
    int size = 0;
    int last_size = 0;
    if (!EVP_CipherInit_ex2(context_.get(), new_key ? cipher : nullptr, new_key ? bytes_of(key) : nullptr, nullptr,
                            encrypting_, nullptr) ||
        !EVP_CipherUpdate(context_.get(), out, &size, bytes_of(input), static_cast<int>(input.value.size())) ||
        !EVP_CipherFinal_ex(context_.get(), out + size, &last_size)) {
      throw Error{encrypting_ ? "OpenSSL could not encrypt with AES"
                              : "aes_decrypt was given bytes that were not encrypted with that key"};
    }
    return Binary{{reinterpret_cast<const char*>(out), static_cast<size_t>(size + last_size)}};
  }

 private:
  static const uint8_t* bytes_of(Binary binary) { return reinterpret_cast<const uint8_t*>(binary.value.data()); }

  bool encrypting_;
  std::string key_;
  std::shared_ptr<EVP_CIPHER_CTX> context_{EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free};
};

Overload aes_form(bool encrypting) {
  return {.parameters = std::vector(2, Binary::type()),
          .bind = [encrypting](const Call&) { return bind_rows(Aes{encrypting}); }};
}

}  // namespace

void register_cryptography(FunctionRegistry& registry) {
  registry.add({.hive = "md5",
                .usage = "bytes",
                .summary = "The MD5 digest of a string or a BINARY, in hexadecimal.",
                .example = "'ABC'",
                .gives = "902fbdd2b1df0c4f70b4a5d23525e932"},
               digest_forms("MD5"));
  registry.add({.hive = "sha1",
                .aliases = {"sha"},
                .usage = "bytes",
                .summary = "The SHA-1 digest of a string or a BINARY, in hexadecimal.",
                .example = "'ABC'",
                .gives = "3c01bdbb26f358bab27f267924aa2c9a03fcfdb8"},
               digest_forms("SHA-1"));
  registry.add({.hive = "sha2",
                .usage = "bytes, bits",
                .summary = "The SHA-2 digest of 224, 256, 384 or 512 bits, in hexadecimal. 0 means 256.",
                .example = "'', 224",
                .gives = "d14a028c2a3a2bc9476102bb288234c415a2b01f828ea62ac5b3e42f"},
               on_text_or_binary({.parameters = std::vector<Type>{Kind::string, Kind::int32}, .bind = bind_sha2}));
  registry.add({.hive = "crc32",
                .usage = "bytes",
                .summary = "The CRC-32 checksum of a string or a BINARY.",
                .example = "'ABC'",
                .gives = "2743272264"},
               on_text_or_binary(scalar<crc32>()));
  registry.add({.hive = "aes_encrypt",
                .usage = "bytes, key",
                .summary = "Encrypts with AES in ECB mode. It is NULL unless the key has 16, 24 or 32 bytes.",
                .example = "'tea', 'sixteen byte key'",
                .gives = "*"},
               {aes_form(true)});
  registry.add({.hive = "aes_decrypt",
                .usage = "bytes, key",
                .summary = "Undoes aes_encrypt.",
                .example = "unbase64('y6Ss+zCYObpCbgfWfyNWTw=='), '1234567890123456'",
                .gives = "ABC"},
               {aes_form(false)});
}

}  // namespace trotter::hive
