#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "runtime/time/pattern.hpp"
#include "storage/format/delimited/field_index.hpp"
#include "storage/format/rows/parts.hpp"
#include "storage/table/serde/serde.hpp"

// The steps that decoders share.

namespace trotter::tables {

/// Pushes `decode` of each batch's share of `lines`, unless it has no rows, and frees its scratch memory.
void push_batches(std::span<const Range> lines, Worker& worker, Consumer& out,
                  const std::function<Batch(std::span<const Range>)>& decode);

/// `column(position)` for each of `positions`.
Batch gather_columns(std::span<const size_t> positions, size_t rows, const std::function<Vector(size_t)>& column,
                     Arena& arena);

/// The first fields of some rows, as `bytes`. Those that are never set are null. It lives in an arena.
class FieldGrid {
 public:
  FieldGrid(size_t width, size_t rows, bool ascii, Arena& arena);

  [[nodiscard]] size_t width() const { return width_; }
  /// The text is not copied, and must be padded.
  void set(size_t row, size_t position, std::string_view text) {
    texts_[position * rows_ + row] = text;
    nulls_[position * rows_ + row] = 0;
  }
  [[nodiscard]] Vector column(size_t position) const;

 private:
  size_t width_;
  size_t rows_;
  bool ascii_;
  std::string_view* texts_;
  uint8_t* nulls_;
};

/// How many leading fields it takes to cover `positions`.
size_t width_of(std::span<const size_t> positions);

/// Reads the values that do not nest, as `timestamp.formats` and the session's settings say.
class LeafReader {
 public:
  LeafReader(const FileLayout& layout, const Settings& settings);

  /// A field that does not parse gives null.
  Vector read(const Vector& fields, Type type, Arena& arena) const;

 private:
  [[nodiscard]] std::optional<Int128> read_timestamp(std::string_view text) const;

  bool short_booleans_;
  std::vector<DatePattern> patterns_;
  bool reads_millis_ = false;
  Zone zone_ = utc_zone;
};

/// A map of `type`, from compact ranges over `keys` and `values`. Null keys and repeats of a key are dropped.
Vector map_vector(Type type, const Vector& ranges, const Vector& keys, const Vector& values, Arena& arena);

}  // namespace trotter::tables
