#pragma once

#include <memory>
#include <orc/Type.hh>
#include <vector>

#include "runtime/type.hpp"

// ORC's types as Hive's, and back.

namespace trotter::orc_files {

/// Hive 0.11 recorded no precision or scale. Its decimals are read with this scale.
constexpr int old_decimal_scale = 18;
/// The library holds decimals of more digits in 128 bits.
constexpr int most_short_digits = 18;

/// Throws Error if the file holds the events of an ACID table, and not rows.
std::vector<Field> columns_of(const orc::Type& root);

/// Throws Error if ORC has no such type.
std::unique_ptr<orc::Type> orc_type(Type type);

}  // namespace trotter::orc_files
