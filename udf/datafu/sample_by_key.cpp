#include <bit>
#include <cmath>
#include <limits>

#include "runtime/dynamic.hpp"
#include "runtime/error.hpp"
#include "udf/collection/bag_types.hpp"
#include "udf/collection/bag_vectors.hpp"
#include "udf/datafu/numbers.hpp"
#include "udf/registry.hpp"
#include "udf/string/digest.hpp"
#include "udf/string/java_methods.hpp"

namespace trotter {
namespace {

uint32_t fold_halves(uint64_t bits) {
  return static_cast<uint32_t>(bits ^ bits >> 32);
}

/// Java has one NaN.
template <class Bits, class Real>
Bits java_bits(Real value) {
  return std::bit_cast<Bits>(std::isnan(value) ? std::numeric_limits<Real>::quiet_NaN() : value);
}

/// What `hashCode` gives for the value in Pig, so that the sample is the one that DataFu takes.
uint32_t hash_of(Dynamic key) {
  switch (key.kind()) {
    case Kind::boolean: return key.fixed<bool>() ? 1231 : 1237;
    case Kind::int32: return key.fixed<uint32_t>();
    case Kind::int64: return fold_halves(key.fixed<uint64_t>());
    case Kind::float32: return java_bits<uint32_t>(key.fixed<float>());
    case Kind::float64: return fold_halves(java_bits<uint64_t>(key.fixed<double>()));
    case Kind::string: return hash_code(key.text());
    case Kind::bytes: {
      uint32_t hash = 1;
      for (const char byte : key.text()) {
        hash = hash * 31 + static_cast<int8_t>(byte);
      }
      return hash;
    }
    case Kind::open_tuple: {
      uint32_t hash = 17;
      for (const Dynamic field : key) {
        hash = field.is_null() ? hash : hash * 31 + hash_of(field);
      }
      return hash;
    }
    default: fail("a key of SampleByKey must be text, a bytearray, a boolean, a plain number, or a tuple of those");
  }
}

struct KeySampler {
  double probability;
  int32_t seed;
  Digest sha1{"SHA-1"};

  Vector operator()(const Batch& keys, Arena& arena) {
    auto* hashes = arena.allocate_zeroed<uint32_t>(keys.rows);
    for (const Vector& column : keys.columns) {
      const Vector values = to_dynamic(column, arena);
      for (size_t row = 0; row < keys.rows; ++row) {
        if (values.is_null(row)) {
          throw Error{Diagnostic{.message = "SampleByKey was given a null key",
                                 .hint = "FILTER out such rows first, with IS NOT NULL"}};
        }
        hashes[row] = hashes[row] * 31 + hash_of(Dynamic{values.text(row)});
      }
    }
    return tabulate(Kind::boolean, keys.rows, nullptr, arena, [&](size_t row) { return keeps(hashes[row]); });
  }

  bool keeps(uint32_t hash) {
    char message[8];
    store(store(message, std::byteswap(seed)), std::byteswap(hash));
    const double draw = std::byteswap(load<int32_t>(sha1.of({message, sizeof message}).data()));
    return (draw / std::numeric_limits<int32_t>::max() + 1) / 2 <= probability;
  }
};

BoundFunction bind_sample_by_key(const Call& call) {
  constexpr int32_t unsalted = 31;
  check_option_count(call, 1, 2);
  check_counts(call, 1, any_number, 2);
  return {.result = {.type = Kind::boolean},
          .kernel = KeySampler{.probability = fraction_option(call, 0),
                               .seed = call.options.size() == 2 ? hash_code(call.options[1]) : unsalted}};
}

}  // namespace

void register_datafu_sample_by_key(FunctionRegistry& registry) {
  registry.add({.pig = "datafu.pig.sampling.SampleByKey",
                .usage = "key, ...",
                .summary = "True for a share of all keys, and always the same for one key; the constructor gives the "
                           "share, and perhaps a salt.",
                .example_options = "'0.5', 'salt2.5'",
                .example = "'A4'",
                .gives = "true"},
               {{.bind = bind_sample_by_key}});
}

}  // namespace trotter
