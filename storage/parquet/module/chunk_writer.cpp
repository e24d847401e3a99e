#include "storage/parquet/module/chunk_writer.hpp"

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <parquet/column_page.h>

#include <bit>
#include <map>
#include <utility>

#include "storage/parquet/module/hybrid.hpp"

namespace trotter::parquet {
namespace {

/// A page is the least that a reader can pass over.
constexpr size_t page_entries = 20'000;
constexpr size_t page_bytes = 256 << 10;

/// The name that the oldest readers know.
constexpr pq::Encoding::type by_dictionary = pq::Encoding::PLAIN_DICTIONARY;

}  // namespace

class ChunkWriter::Output final : public arrow::io::OutputStream {
 public:
  arrow::Status Write(const void* bytes, int64_t count) override {
    to->append({static_cast<const char*>(bytes), static_cast<size_t>(count)});
    return {};
  }
  arrow::Status Close() override { return {}; }
  [[nodiscard]] arrow::Result<int64_t> Tell() const override { return std::ssize(*to); }
  [[nodiscard]] bool closed() const override { return false; }

  ByteBuffer* to = nullptr;
};

ChunkWriter::ChunkWriter(const pq::ColumnDescriptor& column, const std::shared_ptr<pq::WriterProperties>& properties)
    : column_{column},
      encoder_{ValueEncoder::make(column, properties->dictionary_enabled(column.path()))},
      output_{std::make_shared<Output>()},
      unused_footer_{pq::ColumnChunkMetaDataBuilder::Make(properties, &column)},
      is_gzip_{properties->compression(column.path()) == arrow::Compression::GZIP} {
  output_->to = &pages_;
  // The library's own level for gzip is its slowest.
  writer_ = pq::PageWriter::Open(output_, properties->compression(column.path()), unused_footer_.get(), -1, -1, &pool_,
                                 false, nullptr, nullptr, /*page_write_checksum_enabled=*/true, nullptr, nullptr,
                                 is_gzip_ ? pq::CodecOptions{1} : pq::CodecOptions{});
}

ChunkWriter::~ChunkWriter() = default;

void ChunkWriter::add(const Entries& entries) {
  if (!encoder_->has_room(entries.values.size)) {
    end_page();
    encoder_->go_plain();
  }
  if (entries.values.size < entries.size) {
    fill_to(entries_, column_.max_definition_level(), definitions_);
    definitions_.append(as_text(entries.definitions, entries.size));
  }
  if (entries.repetitions) {
    repetitions_.append(as_text(entries.repetitions, entries.size));
  }
  encoder_->add(entries.values);
  entries_ += entries.size;
  summary_.nulls += static_cast<int64_t>(entries.size - entries.values.size);
  if (entries_ >= page_entries || encoder_->page_bytes() >= page_bytes) {
    end_page();
  }
}

void ChunkWriter::append_levels(ByteBuffer& levels, uint8_t most) {
  if (most == 0) {
    return;
  }
  const size_t start = page_.size();
  page_.append_raw(uint32_t{});
  if (levels.empty()) {
    append_repeats(most, entries_, std::bit_width(most), page_);
  } else {
    fill_to(entries_, most, levels);
    append_hybrid({as_unsigned(levels.data()), entries_}, std::bit_width(most), page_);
  }
  store(page_.data() + start, static_cast<uint32_t>(page_.size() - start - sizeof(uint32_t)));
  levels.clear();
}

std::shared_ptr<arrow::Buffer> ChunkWriter::compressed_page() {
  if (is_gzip_) {
    // Several times as fast as the library's.
    ByteBuffer member;
    codec_named("gzip").make_compressor()->compress(page_.view(), member);
    return arrow::Buffer::FromString(std::string{member.view()});
  }
  auto plain = std::make_shared<arrow::Buffer>(page_.view());
  if (!writer_->has_compressor()) {
    return plain;
  }
  const std::shared_ptr<arrow::ResizableBuffer> compressed = pq::AllocateBuffer(&pool_);
  writer_->Compress(*plain, compressed.get());
  return compressed;
}

void ChunkWriter::end_page() {
  if (entries_ == 0) {
    return;
  }
  page_.clear();
  append_levels(repetitions_, column_.max_repetition_level());
  append_levels(definitions_, column_.max_definition_level());
  const bool has_indices = encoder_->end_page(page_);
  if (page_.size() > INT32_MAX / 2) {
    fail("{} has values too large for a Parquet page", quote(column_.name()));
  }
  summary_.uncompressed_bytes += writer_->WriteDataPage(pq::DataPageV1{
      compressed_page(), static_cast<int32_t>(entries_), has_indices ? by_dictionary : pq::Encoding::PLAIN,
      pq::Encoding::RLE, pq::Encoding::RLE, std::ssize(page_)});
  ++(has_indices ? summary_.indexed_pages : summary_.plain_pages);
  summary_.values += static_cast<int64_t>(std::exchange(entries_, 0));
}

void ChunkWriter::finish(ByteBuffer& out, ByteBuffer& summaries) {
  end_page();
  const int64_t start = std::ssize(out);
  page_.clear();
  if (const size_t count = encoder_->write_dictionary(page_); count > 0) {
    output_->to = &out;
    summary_.uncompressed_bytes += writer_->WriteDictionaryPage(
        {std::make_shared<arrow::Buffer>(page_.view()), static_cast<int32_t>(count), by_dictionary});
  }
  summary_.dictionary_bytes = std::ssize(out) - start;
  out.append(pages_.view());
  summary_.stored_bytes = std::ssize(out) - start;
  const auto bounds = encoder_->bounds();
  if (bounds) {
    summary_.least_size = static_cast<int32_t>(bounds->first.size());
    summary_.greatest_size = static_cast<int32_t>(bounds->second.size());
  }
  summaries.append_raw(summary_);
  summaries.append(bounds ? bounds->first + bounds->second : "");
}

int64_t ChunkWriter::describe_chunk(std::string_view& summaries, int64_t& offset,
                                    pq::ColumnChunkMetaDataBuilder& footer) {
  const auto take = [&](size_t size) { return std::exchange(summaries, summaries.substr(size)).substr(0, size); };
  const auto summary = load<Summary>(take(sizeof(Summary)).data());
  pq::EncodedStatistics statistics;
  statistics.set_null_count(summary.nulls);
  if (summary.least_size >= 0) {
    statistics.set_min(std::string{take(summary.least_size)});
    statistics.set_max(std::string{take(summary.greatest_size)});
    // This also fills the fields that old readers use, which compare any bytes wrongly.
    statistics.set_is_signed(footer.descr()->physical_type() < pq::Type::BYTE_ARRAY);
  }
  footer.SetStatistics(statistics);

  const bool has_dictionary = summary.dictionary_bytes > 0;
  std::map<pq::Encoding::type, int32_t> dictionary_pages;
  std::map<pq::Encoding::type, int32_t> data_pages;
  if (has_dictionary) {
    dictionary_pages[by_dictionary] = 1;
    data_pages[by_dictionary] = summary.indexed_pages;
  }
  if (summary.plain_pages > 0) {
    data_pages[pq::Encoding::PLAIN] = summary.plain_pages;
  }
  footer.Finish(summary.values, has_dictionary ? offset : 0, -1, offset + summary.dictionary_bytes,
                summary.stored_bytes, summary.uncompressed_bytes, has_dictionary,
                has_dictionary && summary.plain_pages > 0, dictionary_pages, data_pages);
  offset += summary.stored_bytes;
  return summary.uncompressed_bytes;
}

}  // namespace trotter::parquet
