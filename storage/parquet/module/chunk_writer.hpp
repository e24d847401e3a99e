#pragma once

#include <parquet/column_writer.h>
#include <parquet/metadata.h>

#include <memory>
#include <string_view>

#include "storage/codec/codec.hpp"
#include "storage/parquet/module/value_encoder.hpp"

namespace trotter::parquet {

/// Writes the pages of one column in one row group. It need not know where in a file they will be.
class ChunkWriter {
 public:
  ChunkWriter(const pq::ColumnDescriptor& column, const std::shared_ptr<pq::WriterProperties>& properties);
  ChunkWriter(const ChunkWriter&) = delete;
  ~ChunkWriter();

  /// They are whole rows.
  void add(const Entries& entries);
  /// Appends the pages, and what `describe_chunk` needs.
  void finish(ByteBuffer& out, ByteBuffer& summaries);

  /// Removes the first of `summaries` and puts it in a footer, for pages at `offset`, which it moves past them. Gives
  /// their size before compression.
  static int64_t describe_chunk(std::string_view& summaries, int64_t& offset, pq::ColumnChunkMetaDataBuilder& footer);

 private:
  class Output;

  /// The bounds follow it.
  struct Summary {
    int64_t values = 0;
    int64_t nulls = 0;
    int64_t dictionary_bytes = 0;
    int64_t stored_bytes = 0;
    int64_t uncompressed_bytes = 0;
    int32_t indexed_pages = 0;
    int32_t plain_pages = 0;
    /// -1 if there are no bounds.
    int32_t least_size = -1;
    int32_t greatest_size = 0;
  };

  void end_page();
  void append_levels(ByteBuffer& levels, uint8_t most);
  std::shared_ptr<arrow::Buffer> compressed_page();

  const pq::ColumnDescriptor& column_;
  std::unique_ptr<ValueEncoder> encoder_;
  Pool pool_{MemoryBudget::unlimited()};
  std::shared_ptr<Output> output_;
  std::unique_ptr<pq::ColumnChunkMetaDataBuilder> unused_footer_;
  std::unique_ptr<pq::PageWriter> writer_;
  bool is_gzip_;
  Summary summary_;

  size_t entries_ = 0;
  /// Empty until there is a null.
  ByteBuffer definitions_;
  ByteBuffer repetitions_;
  ByteBuffer page_;
  ByteBuffer pages_;
};

}  // namespace trotter::parquet
