#include <algorithm>

#include "storage/format/format.hpp"
#include "storage/format/pig_storage/pig_storage.hpp"

namespace trotter {

const std::vector<FormatEntry>& formats() {
  static const std::vector<FormatEntry> entries{
      pig_storage_format(),
      text_loader_format(),
  };
  return entries;
}

const FormatEntry* find_format(std::string_view name) {
  for (const FormatEntry& entry : formats()) {
    if (std::ranges::contains(entry.names, name)) {
      return &entry;
    }
  }
  return nullptr;
}

}  // namespace trotter
