#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// Amounts, written for people.

namespace trotter {

/// `1 row`, `12,345 rows`.
std::string count_text(uint64_t count, std::string_view noun);
/// `340 B`, `58.3 MB`. A kilobyte is 1,024 bytes, as in settings.
std::string size_text(uint64_t bytes);
/// `0.4 ms`, `2.31 s`, `4 min 05 s`.
std::string duration_text(double seconds);

}  // namespace trotter
