#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "storage/format/rows/parts.hpp"
#include "storage/table/serde/serde.hpp"

// The steps that encoders share. They take vectors of text, and give `bytes`.

namespace trotter::tables {

/// `opening`, then `separator` between each two of `count` texts, then `closing`: the glue for `join_columns`.
std::vector<std::string> even_glue(size_t count, std::string_view opening, std::string_view separator,
                                   std::string_view closing);

/// Each row's texts in turn, with one of `glue` before each and the last after all. The rows lie end to end.
Vector join_columns(const Batch& texts, std::span<const std::string> glue, Arena& arena);
/// For each of some compact ranges, the texts of its elements.
Vector join_ranges(const Vector& ranges, const Vector& texts, std::string_view opening, std::string_view separator,
                   std::string_view closing, Arena& arena);

/// `texts` with `marker` where `values` is null, and with no nulls.
Vector spell_nulls(const Vector& texts, const Vector& values, std::string_view marker, Arena& arena);

inline Records records_of(const Vector& texts) {
  return {texts.values<std::string_view>(), texts.size};
}

/// Deals with the values that a format cannot hold. Any thread may use it.
class Objector {
 public:
  explicit Objector(Unfit unfit) : unfit_{unfit} {}

  [[nodiscard]] bool cares() const { return unfit_ != Unfit::write; }
  /// Throws Error or warns, if it cares. The value "holds" the `fault`.
  void object(std::string_view column, std::string_view value, std::string_view fault, std::string_view fix) const;

 private:
  Unfit unfit_;
  Warning warning_;
};

}  // namespace trotter::tables
