// Hashes and base64 from DataFu and piggybank.

#include <algorithm>
#include <charconv>
#include <random>

#include "runtime/error.hpp"
#include "runtime/text/number_text.hpp"
#include "udf/string/checksums.hpp"
#include "udf/string/digest.hpp"
#include "udf/string/text_kernel.hpp"

namespace trotter {
namespace {

using Text = std::string_view;
using Seed = std::array<uint64_t, 2>;

BoundFunction bind_digest(const std::string& algorithm, Text (*print)(Text, Arena&) = to_hex) {
  return bind_rows(
      [digest = Digest{algorithm}, print](Text text, Arena& arena) mutable { return print(digest.of(text), arena); });
}

BoundFunction bind_md5(const Call& call) {
  const Text form = only_option(call, "hex");
  if (form != "hex" && form != "base64") {
    fail("MD5 takes 'hex' or 'base64', not {}", quote(form));
  }
  return bind_digest("MD5", form == "hex" ? to_hex : to_base64);
}

BoundFunction bind_sha(const Call& call) {
  const Text bits = only_option(call, "256");
  if (bits != "1" && bits != "256" && bits != "384" && bits != "512") {
    fail("SHA takes '1', '256', '384' or '512', not {}", quote(bits));
  }
  return bind_digest("SHA-" + std::string{bits});
}

/// Guava prints a hash's lowest byte first.
Text hex_of(auto hash, Arena& arena) {
  return to_hex({reinterpret_cast<const char*>(&hash), sizeof hash}, arena);
}

struct Checksum {
  Text name;
  /// The hexadecimal digits in its seed; 0 if it takes none.
  size_t seed_digits;
  Seed usual_seed;
  Text (*compute)(Text, Seed, Arena&);
};

constexpr Checksum checksums[] = {
    {"murmur3-32", 8, {}, [](Text text, Seed seed, Arena& arena) { return hex_of(murmur3_32(text, seed[0]), arena); }},
    {"murmur3-128",
     8,
     {},
     [](Text text, Seed seed, Arena& arena) {
       return hex_of(murmur3_128(text, static_cast<int32_t>(seed[0])), arena);
     }},
    {"sip24",
     32,
     {0x0706'0504'0302'0100, 0x0F0E'0D0C'0B0A'0908},
     [](Text text, Seed seed, Arena& arena) { return hex_of(sip_hash_24(text, seed), arena); }},
    {"crc32", 0, {}, [](Text text, Seed, Arena& arena) { return hex_of(crc32_of(text), arena); }},
    {"adler32", 0, {}, [](Text text, Seed, Arena& arena) { return hex_of(adler32_of(text), arena); }},
};

const Checksum& find_checksum(Text name, bool seeded) {
  const auto* found = std::ranges::find(checksums, name, &Checksum::name);
  if (seeded && (found == std::end(checksums) || found->seed_digits == 0)) {
    fail("the hashes that take a seed are murmur3-32, murmur3-128 and sip24, not {}", quote(name));
  }
  if (found == std::end(checksums)) {
    fail(
        "Hasher has murmur3-32, murmur3-128, sip24, crc32, adler32, md5, sha1, sha256, sha512 and good-1 to good-128, "
        "not {}",
        quote(name));
  }
  return *found;
}

Seed parse_seed(const Checksum& checksum, Text digits) {
  if (digits.size() != checksum.seed_digits || digits.find_first_not_of("0123456789abcdefABCDEF") != Text::npos) {
    fail("the seed of {} must be {} hexadecimal digits, not {}", checksum.name, checksum.seed_digits, quote(digits));
  }
  Seed seed{};
  for (size_t word = 0; word * 16 < digits.size(); ++word) {
    const Text part = digits.substr(word * 16, 16);
    std::from_chars(part.begin(), part.end(), seed[word], 16);
  }
  return seed;
}

BoundFunction bind_checksum(const Checksum& checksum, Seed seed) {
  return bind_rows([compute = checksum.compute, seed](Text text, Arena& arena) { return compute(text, seed, arena); });
}

BoundFunction bind_hasher(const Call& call) {
  if (call.options.size() == 2) {
    const Checksum& checksum = find_checksum(call.options[0], true);
    return bind_checksum(checksum, parse_seed(checksum, call.options[1]));
  }
  Text name = only_option(call, "murmur3-32");
  if (name == "md5" || name == "sha1" || name == "sha256" || name == "sha512") {
    return bind_digest(std::string{name});
  }
  // `good-N` promises only some hash of at least N bits.
  if (const int bits = name.starts_with("good-") ? parse_java<int32_t>(name.substr(5)).value_or(0) : 0;
      bits > 0 && bits <= 128) {
    name = bits <= 32 ? "murmur3-32" : "murmur3-128";
  }
  const Checksum& checksum = find_checksum(name, false);
  return bind_checksum(checksum, checksum.usual_seed);
}

BoundFunction bind_random_hasher(const Call& call) {
  std::random_device device;
  std::uniform_int_distribution<uint64_t> words;
  BoundFunction function =
      bind_checksum(find_checksum(only_option(call, "murmur3-32"), true), {words(device), words(device)});
  function.deterministic = false;
  return function;
}

// It is not the published FNV-1: it starts elsewhere, and its bytes are signed.
int64_t hash_fnv(Text text) {
  uint32_t hash = 33'554'467;
  for (const int8_t byte : text) {
    hash = hash * 0x0100'0193 ^ byte;
  }
  return std::abs(int64_t{static_cast<int32_t>(hash)});
}

int64_t hash_fnv_modulo(Text text, int32_t modulus) {
  return modulus > 0 ? hash_fnv(text) % modulus : hash_fnv(text);
}

Text decode_base64(Text text, Arena& arena) {
  return utf8::repair(from_base64(text, arena), arena);
}

}  // namespace

void register_hash_functions(FunctionRegistry& registry) {
  const std::vector<Type> text{Kind::string};
  registry.add({.pig = "datafu.pig.hash.MD5",
                .usage = "text",
                .summary = "The MD5 digest, in `'hex'` or, by option, `'base64'`.",
                .example = "'abc'",
                .gives = "900150983cd24fb0d6963f7d28e17f72"},
               {{.parameters = text, .bind = bind_md5}});
  registry.add({.pig = "datafu.pig.hash.SHA",
                .usage = "text",
                .summary = "A SHA digest in hexadecimal: `'256'` or, by option, `'1'`, `'384'` or `'512'`.",
                .example_options = "'1'",
                .example = "'abc'",
                .gives = "a9993e364706816aba3e25717850c26c9cd0d89d"},
               {{.parameters = text, .bind = bind_sha}});
  registry.add(
      {.pig = "datafu.pig.hash.Hasher",
       .usage = "text",
       .summary = "A hash in hexadecimal. The options are an algorithm, by default `'murmur3-32'`, and a seed.",
       .example_options = "'murmur3-32'",
       .example = "'The quick brown fox jumps over the lazy dog'",
       .gives = "23f74f2e"},
      {{.parameters = text, .bind = bind_hasher}});
  registry.add({.pig = "datafu.pig.hash.HasherRand",
                .usage = "text",
                .summary = "As Hasher, with a seed that is chosen afresh for each run.",
                .example = "'abc'",
                .gives = "*"},
               {{.parameters = text, .bind = bind_random_hasher}});
  registry.add({.pig = "datafu.pig.util.Base64Encode",
                .usage = "text",
                .summary = "The text's bytes in base64.",
                .example = "'fooba'",
                .gives = "Zm9vYmE="},
               {scalar<to_base64>()});
  registry.add({.pig = "datafu.pig.util.Base64Decode",
                .usage = "text",
                .summary = "The text that base64 stands for.",
                .example = "'Zm9vYmE='",
                .gives = "fooba"},
               {scalar<decode_base64>()});
  registry.add({.pig = "org.apache.pig.piggybank.evaluation.string.HashFNV",
                .aliases = {"org.apache.pig.piggybank.evaluation.string.HashFNV1",
                            "org.apache.pig.piggybank.evaluation.string.HashFNV2"},
                .usage = "text[, modulus]",
                .summary = "A 32-bit FNV hash, as a long that is never negative.",
                .example = "'024ulhl0dq1tl&b=2', 100",
                .gives = "31"},
               {scalar<hash_fnv>(), scalar<hash_fnv_modulo>()});
}

}  // namespace trotter
