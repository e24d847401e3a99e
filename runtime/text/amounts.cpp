#include "runtime/text/amounts.hpp"

#include <fmt/format.h>

namespace trotter {

std::string count_text(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", fmt::group_digits(count), noun, count == 1 ? "" : "s");
}

std::string size_text(uint64_t bytes) {
  if (bytes < 1024) {
    return fmt::format("{} B", bytes);
  }
  double size = static_cast<double>(bytes) / 1024;
  std::string_view units = "KMGTPE";
  for (; size >= 1024; size /= 1024) {
    units.remove_prefix(1);
  }
  return fmt::format("{:.1f} {}B", size, units[0]);
}

std::string duration_text(double seconds) {
  const auto whole = static_cast<uint64_t>(seconds);
  return seconds < 1    ? fmt::format("{:.1f} ms", seconds * 1000)
         : seconds < 60 ? fmt::format("{:.2f} s", seconds)
                        : fmt::format("{} min {:02} s", whole / 60, whole % 60);
}

}  // namespace trotter
