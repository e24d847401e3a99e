#pragma once

#include <map>
#include <optional>
#include <orc/Type.hh>
#include <string>

#include "runtime/environment.hpp"
#include "runtime/time/java_clock.hpp"
#include "storage/orc/module/file_plan.hpp"

namespace trotter::orc_files {

/// Turns the library's batches of one stripe into vectors, which point into them.
///
/// The library must have been told that every timestamp is an instant. It then consults no zone, which leaves that to
/// rules that agree with Java's.
class StripeDecoder {
 public:
  /// The arguments must outlive it.
  StripeDecoder(const FilePlan& plan, size_t stripe, const Settings& settings)
      : plan_{plan}, zone_{plan.stripes[stripe].zone}, settings_{settings} {}

  /// `type` is what has been selected of `stored`.
  Vector decode(const orc::ColumnVectorBatch& batch, const orc::Type& stored, Type type, Arena& arena);

 private:
  enum class Letters : uint8_t { ascii, valid, suspect };

  const void* slots(const orc::ColumnVectorBatch& batch, const orc::Type& stored, Vector& values, Arena& arena);
  const void* texts(const orc::StringVectorBatch& batch, Vector& values, Arena& arena);
  const void* timestamps(const orc::TimestampVectorBatch& batch, bool are_instants, const Vector& values, Arena& arena);
  Vector decode_union(const orc::UnionVectorBatch& batch, const orc::Type& stored, Vector values, Arena& arena);

  const FilePlan& plan_;
  const std::string& zone_;
  const Settings& settings_;
  /// For timestamps and for instants.
  std::optional<std::pair<Zone, JavaClock>> clocks_[2];
  std::map<const orc::StringDictionary*, Letters> dictionaries_;
};

/// Calls `visit(subtype, field)` for each field of `part`, which is some of the struct `stored` in the same order.
template <class Visit>
void for_each_selected(const orc::Type& stored, Type part, const Visit& visit) {
  size_t child = 0;
  for (const Field& field : part.fields()) {
    while (stored.getFieldName(child) != field.name) {
      ++child;
    }
    visit(*stored.getSubtype(child++), field);
  }
}

}  // namespace trotter::orc_files
