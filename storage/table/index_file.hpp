#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "runtime/vector/vector.hpp"
#include "storage/catalog/table_files.hpp"

// A rebuild stores one summary for each data file, named for hashes of the partition's and the file's paths. It is a
// line with the format's version, an 8-byte checksum, and for each block a 4-byte size and a row as row_codec.hpp
// encodes it. The checksum also covers the data file's size, times and inode, and how the table reads it. An index is
// only a cache, so a summary that is missing, damaged, of another version or made from other data is ignored.

namespace trotter::tables {

/// A row belongs to the block in which its offset lies.
constexpr uint64_t index_block_bytes = 256 << 10;

/// One index of one partition.
class IndexFolder {
 public:
  /// The arguments must outlive this object.
  IndexFolder(const Table& table, const TableIndex& index, const Partition& partition, const Environment& environment);

  /// The positions of those of its columns that have an order.
  [[nodiscard]] const std::vector<size_t>& positions() const { return positions_; }
  /// A summary has a row for each block. For each column in turn it has the least and the greatest value, which are
  /// null if there is none, and whether there is a null.
  [[nodiscard]] const std::vector<Type>& summary_types() const { return types_; }

  /// Nothing unless it was made from the file just as that is now.
  [[nodiscard]] std::optional<Batch> read(const FoundFile& data, Arena& arena) const;
  void write(const FoundFile& data, const Batch& summary) const;
  /// Removes the summaries of all other files.
  void keep_only(std::span<const FoundFile> files) const;

 private:
  [[nodiscard]] std::string path_for(const FoundFile& data) const;
  [[nodiscard]] uint64_t checksum(const FoundFile& data, std::string_view body) const;

  FileSystem& files_;
  std::string folder_;
  std::vector<size_t> positions_;
  std::vector<Type> types_;
  /// All that decides which values the files' bytes stand for.
  std::string reading_;
};

}  // namespace trotter::tables
