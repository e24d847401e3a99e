#include "storage/table/index_file.hpp"

#define XXH_INLINE_ALL
#define XXH_NO_INLINE_HINTS 1  // Forced inlining does not compile at -Og.
#include <xxhash.h>

#include <algorithm>
#include <set>

#include "runtime/error.hpp"
#include "runtime/memory/byte_buffer.hpp"
#include "runtime/time/zone.hpp"
#include "runtime/vector/row_codec.hpp"
#include "storage/fs/path_text.hpp"
#include "storage/table/layout.hpp"
#include "udf/hive/types.hpp"

namespace trotter::tables {
namespace {

/// A change to the row encoding, the block size or the way that any value is read needs a new number.
constexpr std::string_view signature = "trotter index 1\n";

std::string hashed_name(std::string_view path) {
  return fmt::format("{:016x}", XXH3_64bits(path.data(), path.size()));
}

bool changes_no_value(std::string_view property) {
  constexpr std::string_view names[] = {
      "comment",   "transient_lastDdlTime", "last_modified_by",     "last_modified_time", "numFiles", "numRows",
      "totalSize", "rawDataSize",           "COLUMN_STATS_ACCURATE"};
  return std::ranges::contains(names, property);
}

std::string describe_reading(const FileLayout& layout, const Settings& settings) {
  std::string text = layout.serde + '\0' + layout.input_format + '\0';
  for (const Field& column : layout.columns) {
    text += column.name + '\0' + hive::type_name(column.type) + '\0';
  }
  for (const auto& [key, value] : layout.properties) {
    text += changes_no_value(key) ? "" : key + '\0' + value + '\0';
  }
  return text + settings.text("hive.lazysimple.extended_boolean_literal").value_or("") +
         zone_id(default_zone(settings));
}

}  // namespace

IndexFolder::IndexFolder(const Table& table, const TableIndex& index, const Partition& partition,
                         const Environment& environment)
    : files_{*environment.files},
      folder_{join_path(index.location, hashed_name(partition.storage.location))},
      reading_{describe_reading(layout_of(table, partition.storage), environment.settings)} {
  const std::vector<TableColumn>& columns = table.storage.columns;
  for (size_t position = 0; position < columns.size(); ++position) {
    const Type type = hive::parse_type(columns[position].type);
    if (std::ranges::contains(index.columns, columns[position].name) && !type.is_nested()) {
      positions_.push_back(position);
      types_.insert(types_.end(), {type, type, Kind::boolean});
      reading_ += fmt::format("\n{} {}", position, columns[position].type);
    }
  }
}

std::optional<Batch> IndexFolder::read(const FoundFile& data, Arena& arena) const {
  std::string bytes;
  try {
    bytes = read_file(files_, path_for(data));
  } catch (const Error&) {
    return std::nullopt;
  }
  constexpr size_t body_start = signature.size() + sizeof(uint64_t);
  if (bytes.size() <= body_start || !bytes.starts_with(signature)) {
    return std::nullopt;
  }
  std::string_view body = arena.copy(std::string_view{bytes}.substr(body_start));
  if (load<uint64_t>(bytes.data() + signature.size()) != checksum(data, body)) {
    return std::nullopt;
  }
  std::vector<const char*> rows;
  for (; !body.empty(); body.remove_prefix(sizeof(uint32_t) + load<uint32_t>(body.data()))) {
    rows.push_back(body.data() + sizeof(uint32_t));
  }
  return decode_rows(types_, rows, arena);
}

void IndexFolder::write(const FoundFile& data, const Batch& summary) const {
  Arena arena;
  ByteBuffer body;
  for (const std::string_view row : encode_rows(summary, arena, arena)) {
    body.append_raw(static_cast<uint32_t>(row.size()));
    body.append(row);
  }
  ByteBuffer bytes;
  bytes.append(signature);
  bytes.append_raw(checksum(data, body.view()));
  bytes.append(body.view());

  // A reader that meets a half-written file ignores it, so this needs no lock, no rename and no sync.
  const std::string path = path_for(data);
  make_folders(files_, folder_);
  remove_tree(files_, path);
  if (const auto file = files_.create(path)) {
    file->append(bytes.view());
    file->close();
  }
}

void IndexFolder::keep_only(std::span<const FoundFile> files) const {
  std::set<std::string> kept;
  for (const FoundFile& file : files) {
    kept.insert(path_for(file));
  }
  for (const FolderEntry& entry : files_.status(folder_) ? files_.list(folder_) : std::vector<FolderEntry>{}) {
    if (const std::string path = join_path(folder_, entry.name); path.ends_with(".ranges") && !kept.contains(path)) {
      files_.remove(path);
    }
  }
}

std::string IndexFolder::path_for(const FoundFile& data) const {
  return join_path(folder_, hashed_name(data.path) + ".ranges");
}

uint64_t IndexFolder::checksum(const FoundFile& data, std::string_view body) const {
  const FileStatus& status = data.status;
  const std::string source = fmt::format("{}\n{}\n{} {} {} {}", reading_, data.path, status.size, status.modified,
                                         status.changed, status.inode);
  return XXH3_64bits_withSeed(body.data(), body.size(), XXH3_64bits(source.data(), source.size()));
}

}  // namespace trotter::tables
