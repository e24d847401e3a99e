#pragma once

#include <string_view>

namespace trotter::hive {

/// The setting in which a session notes its database before each statement, for current_database.
constexpr std::string_view database_setting = "trotter.current.database";

}  // namespace trotter::hive
