#include "storage/parquet/module/footer.hpp"

#include <arrow/util/key_value_metadata.h>

#include <array>

#include "runtime/memory/bytes.hpp"

namespace trotter::parquet {
namespace {

/// The footer's size, and the magic.
constexpr size_t tail_bytes = 8;

size_t footer_size(ReadableFile& file, uint64_t size) {
  std::array<char, tail_bytes> bytes{};
  const std::string_view head{bytes.data(), file.read_at(0, std::span{bytes}.first(magic.size()))};
  if (head == "PARE") {
    reject("it is encrypted");
  }
  if (head != magic) {
    reject("it does not start as a Parquet file does");
  }
  if (size >= magic.size() + tail_bytes) {
    read_exactly(file, size - tail_bytes, bytes);
  }
  if (!std::string_view{bytes.data(), tail_bytes}.ends_with(magic)) {
    reject("it has no footer, so it was cut short or is still being written");
  }
  const auto footer = load<uint32_t>(bytes.data());
  if (footer > size - magic.size() - tail_bytes) {
    reject("its footer claims more bytes than the file has");
  }
  return footer;
}

void check_counts(const pq::FileMetaData& footer) {
  int64_t left = footer.num_rows();
  for (int index = 0; index < footer.num_row_groups() && left >= 0; ++index) {
    const auto group = footer.RowGroup(index);
    if (group->num_columns() != footer.num_columns()) {
      reject("a row group does not have the columns of the schema");
    }
    left = group->num_rows() < 0 ? -1 : left - group->num_rows();
  }
  if (left != 0) {
    reject("its row groups do not have the number of rows that it records");
  }
}

}  // namespace

void read_exactly(ReadableFile& file, uint64_t offset, std::span<char> into) {
  if (file.read_at(offset, into) != into.size()) {
    reject("it ends too soon");
  }
}

Footer read_footer(ReadableFile& file, uint64_t size) {
  std::string bytes(footer_size(file, size), '\0');
  read_exactly(file, size - tail_bytes - bytes.size(), bytes);
  auto length = static_cast<uint32_t>(bytes.size());
  // No string or list can be longer than the footer that holds it.
  pq::ReaderProperties limits{arrow::system_memory_pool()};
  limits.set_thrift_string_size_limit(std::min<int64_t>(length, limits.thrift_string_size_limit()));
  limits.set_thrift_container_size_limit(std::min<int64_t>(length, limits.thrift_container_size_limit()));
  Footer footer = pq::FileMetaData::Make(bytes.data(), &length, limits);
  check_counts(*footer);
  return footer;
}

std::optional<std::string> property(const pq::FileMetaData& footer, std::string_view key) {
  const auto& all = footer.key_value_metadata();
  const int index = all ? all->FindKey(key) : -1;
  return index < 0 ? std::nullopt : std::optional{all->value(index)};
}

}  // namespace trotter::parquet
