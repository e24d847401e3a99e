#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/pipeline.hpp"
#include "storage/table/layout.hpp"

// The SerDes whose records are text. They know nothing of files, so a text file, a SequenceFile and TRANSFORM's pipes
// can all use them: `make_serde({.columns = ..., .properties = {{"field.delim", "\t"}}}, settings)`.

namespace trotter::tables {

/// `path:line` for a byte of the text being decoded. It may be slow, so it is only for messages.
using Placer = std::function<std::string(const char* at)>;

/// Turns records into the columns that were asked for, in their own types. One thread uses it at a time.
class RowDecoder {
 public:
  virtual ~RowDecoder() = default;
  /// One row for each of `records`, which are `bytes` with no nulls, less any that `take_record` would pass over.
  virtual Batch decode(const Vector& records, const Placer& place, Arena& arena) = 0;
  /// Pushes the rows of whole lines, which end in LF, CRLF or CR, except perhaps the last. The text is not empty, and
  /// `block_padding` bytes past its end must be readable.
  virtual void decode_lines(std::string_view lines, const Placer& place, Worker& worker, Consumer& out);
};

/// One record for each row. They lie end to end in the arena.
using Records = std::span<const std::string_view>;
/// Each thread calls its own copy.
using RecordEncoder = std::function<Records(const Batch& rows, Arena& arena)>;

/// All the bytes of at least one record.
inline std::string_view joined(Records records) {
  return {records.front().begin(), records.back().end()};
}

/// What to do with a value that would not read back as it was written, such as one that holds the delimiter.
enum class Unfit : uint8_t { fail, warn, write };
/// If this is false, tables take such values as Hive's do.
constexpr std::string_view check_values_setting = "trotter.text.check.values";

/// It is immutable, and must outlive its decoders.
class SerDe {
 public:
  virtual ~SerDe() = default;

  /// `columns` are positions in the layout. There may be none.
  [[nodiscard]] virtual std::unique_ptr<RowDecoder> make_decoder(std::vector<size_t> columns) const = 0;
  /// It takes all the layout's columns, and ends each record with LF. Throws Error if this SerDe cannot write them.
  [[nodiscard]] virtual RecordEncoder make_encoder(Unfit unfit) const = 0;

  /// Removes from whole lines the first record that makes a row, and returns it without its line ending.
  virtual std::string_view take_record(std::string_view& lines) const;
  /// If a record may span lines: how many bytes of some whole lines are surely whole records.
  [[nodiscard]] virtual std::function<size_t(std::string_view)> record_finder() const { return {}; }
};

/// Throws Error if there is no such SerDe, or if its properties are wrong.
std::unique_ptr<SerDe> make_serde(const FileLayout& layout, const Settings& settings);

}  // namespace trotter::tables
