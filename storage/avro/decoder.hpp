#pragma once

#include <memory>

#include "storage/avro/binary.hpp"
#include "storage/avro/logical.hpp"

namespace trotter::avro {

/// Turns values of a writer's schema into a vector, by way of a reader's schema. The schemas must outlive it.
///
/// `wanted` is a language's type for the reader's schema, whose tuples may leave out any fields. Records are matched
/// by the names of their fields, in any case if none is exact. A field that the writer lacks has its default, or is
/// null.
class Decoder {
 public:
  /// Throws Malformed if the schemas do not resolve.
  Decoder(const Schema& writer, const Schema& reader, Type wanted, const Calendar& calendar);
  Decoder(const Decoder&) = delete;
  ~Decoder();

  /// The bytes must be padded, and the result points into them. Throws Malformed.
  Vector take(Cursor& bytes, size_t count, Arena& arena) const;

 private:
  struct Plan;
  std::unique_ptr<Plan> plan_;
};

}  // namespace trotter::avro
