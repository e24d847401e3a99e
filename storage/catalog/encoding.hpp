#pragma once

#include <string>
#include <string_view>

#include "storage/catalog/model.hpp"

namespace trotter {

/// A definition as text, which is how a plan carries a table that does not exist yet.
std::string encode_table(const Table& table);
/// Throws Error if the text is damaged.
Table decode_table(std::string_view text);

}  // namespace trotter
