#pragma once

#include <string_view>

#include "runtime/environment.hpp"

namespace trotter {

/// Adds the settings in the text of a Java properties file.
void parse_properties(std::string_view text, Settings& settings);

/// The same for a file, which must exist. Throws Error.
void load_properties(std::string_view path, Environment& environment);

/// Loads what Pig loads unasked: `~/.pigrc`, then `pig.properties` in `$PIG_CONF_DIR` or else in `$PIG_HOME/conf`.
void load_default_properties(Environment& environment);

}  // namespace trotter
