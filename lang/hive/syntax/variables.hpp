#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "lang/syntax/mapped_text.hpp"
#include "runtime/environment.hpp"

namespace trotter::hive {

/// The first `${name}` whose name holds no other, or "" if there is none.
std::string_view find_reference(std::string_view text);

/// What `${...}` can name. `hiveconf:key` is a setting and `env:NAME` is in the process's environment; this object
/// holds `hivevar:name` and `system:name`.
class Variables {
 public:
  /// `SET name=value`, where a name with no prefix is a setting. Throws Error for `env:`.
  void assign(std::string_view name, std::string value, Settings& settings);
  /// The value that `SET name` shows.
  [[nodiscard]] std::optional<std::string> find(std::string_view name, const Settings& settings) const;
  /// By their names with prefixes.
  [[nodiscard]] const Settings& own() const { return own_; }

  /// Replaces variables, innermost first, and then those in their values. Here a name with no prefix is a hivevar.
  /// An unknown one stays as written. Throws Error if the replacing would never end.
  [[nodiscard]] MappedText substitute(MappedText text, const Settings& settings) const;

 private:
  /// Gives how many it replaced.
  size_t substitute_once(MappedText& text, const Settings& settings) const;

  Settings own_;
};

}  // namespace trotter::hive
