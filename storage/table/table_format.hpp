#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "runtime/file_system.hpp"
#include "runtime/memory/byte_buffer.hpp"
#include "storage/format/format.hpp"
#include "storage/table/serde/serde.hpp"

// A table's file format. It deals only with the data columns of files that share a layout: partitions, buckets, virtual
// columns, indexes and commits are the same for all formats. A new one is a file and a line in table_format.cpp.

namespace trotter::tables {

struct FileScan {
  std::vector<InputFile> files;
  /// Opens one of them. Its path may no longer lead to it.
  std::function<std::unique_ptr<ReadableFile>(size_t file)> open;
  /// Positions in the layout. The batches hold these columns, in their own types.
  std::vector<size_t> columns;
  /// For each of those, its type without the fields of structs that nothing reads. They may be given as null.
  std::vector<Type> used;
  /// Whether the batches end with a column of longs: the offset in its file of each row, or of the row's block.
  bool with_offsets = false;
  /// If false, the morsels may come in any order.
  bool ordered = true;
  /// Rows that fail one of these may be left out. Their column ids are positions in the layout.
  std::vector<std::shared_ptr<const Expr>> conditions;
  /// If there is one: the rows whose offsets are in [start, end) may be left out where it gives true.
  std::function<bool(size_t file, uint64_t start, uint64_t end)> skips;
  /// Takes each batch, in place of `out.push`. Each thread calls its own copy.
  std::function<void(size_t file, const Batch& rows, Arena& arena, Consumer& out)> deliver;
};

/// Appends whole records as one block, which depends on no other. One thread uses it at a time.
using BlockPacker = std::function<void(std::string_view records, ByteBuffer& out)>;

/// Puts blocks into one file. The file may be closed and opened again between calls.
class FileAssembler {
 public:
  virtual ~FileAssembler() = default;
  virtual void add(std::string_view block, WritableFile& file) = 0;
  /// Follows the last block, if there was any.
  virtual void finish(WritableFile& file) = 0;
};

/// Rows become records and records become blocks on all threads. Only assembling a file is left to one.
struct FileEncoding {
  std::string extension;
  RecordEncoder encoder;
  /// Without one, records are their own blocks.
  std::function<BlockPacker()> make_packer;
  /// Fewer bytes of records than this wait for more, if memory allows.
  size_t least_block_bytes = 32 << 10;
  std::function<std::unique_ptr<FileAssembler>()> make_assembler;
};

/// Both throw Error if the layout is not one that the format can read, or write. The environment outlives the results.
struct TableFormat {
  std::vector<std::string_view> input_classes;
  std::vector<std::string_view> output_classes;
  std::unique_ptr<Source> (*scan)(const FileLayout& layout, FileScan scan, const Environment& environment);
  FileEncoding (*encoding)(const FileLayout& layout, Unfit unfit, const Environment& environment);
};

/// These go by the layout's input and output format, and throw Error if trotter lacks it.
std::unique_ptr<Source> scan_files(const FileLayout& layout, FileScan scan, const Environment& environment);
FileEncoding file_encoding(const FileLayout& layout, Unfit unfit, const Environment& environment);

TableFormat text_format();

}  // namespace trotter::tables
