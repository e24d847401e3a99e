#pragma once

#include "storage/table/serde/serde.hpp"

namespace trotter::tables {

std::unique_ptr<SerDe> make_lazy_simple_serde(const FileLayout& layout, const Settings& settings);
std::unique_ptr<SerDe> make_multi_delimit_serde(const FileLayout& layout, const Settings& settings);
std::unique_ptr<SerDe> make_open_csv_serde(const FileLayout& layout, const Settings& settings);
std::unique_ptr<SerDe> make_regex_serde(const FileLayout& layout, const Settings& settings);
std::unique_ptr<SerDe> make_json_serde(const FileLayout& layout, const Settings& settings);

/// Throws Error if a column nests.
void require_flat_columns(const FileLayout& layout, std::string_view serde);

}  // namespace trotter::tables
