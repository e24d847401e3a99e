#include "storage/table/row_records.hpp"

#include <algorithm>

#include "runtime/memory/bytes.hpp"
#include "runtime/vector/row_codec.hpp"

namespace trotter::tables {

Records row_records(const Batch& rows, Arena& arena) {
  const std::span<std::string_view> records = encode_rows(rows, arena, arena);
  // `copy_padded` writes past its end.
  char* to = arena.allocate(joined(records).size() + records.size() * sizeof(uint32_t) + 32);
  for (std::string_view& record : records) {
    char* const start = to;
    to = copy_padded(store(to, static_cast<uint32_t>(record.size())), record);
    record = {start, to};
  }
  return records;
}

Batch take_rows(std::string_view& records, std::span<const Type> types, size_t most, Arena& arena) {
  auto* cursors = arena.allocate<const char*>(std::min(most, records.size() / sizeof(uint32_t)));
  size_t rows = 0;
  for (; rows < most && !records.empty(); ++rows) {
    cursors[rows] = records.data() + sizeof(uint32_t);
    records.remove_prefix(sizeof(uint32_t) + load<uint32_t>(records.data()));
  }
  return decode_rows(types, {cursors, rows}, arena);
}

}  // namespace trotter::tables
