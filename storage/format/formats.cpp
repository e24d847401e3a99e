#include <algorithm>

#include "storage/format/format.hpp"

namespace trotter {

const std::vector<FormatEntry>& formats() {
  static const std::vector<FormatEntry> entries{};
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
