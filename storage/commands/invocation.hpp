#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/environment.hpp"
#include "runtime/error.hpp"
#include "storage/fs/files.hpp"

namespace trotter {

constexpr int usage_exit_code = 255;

/// A `local` operand, such as the source of `-put`, bypasses the mounts and starts where the process does.
enum class Side : uint8_t { mounted, local };

/// A file that an operand names.
struct Item : FoundFile {
  /// The path in the style that the user wrote it: relative, absolute or a URI.
  std::string shown;
};

/// One run of a file command.
struct Invocation {
  /// Without its dash.
  std::string_view name;
  const Environment& environment;
  std::vector<std::string> flags;
  std::vector<std::string> operands;
  /// Grunt's short commands take no globs, and make missing parents.
  bool is_short = false;
  int exit_code = 0;

  [[nodiscard]] FileSystem& files() const { return *environment.files; }
  [[nodiscard]] bool has(std::string_view flag) const;

  [[nodiscard]] std::string resolve(std::string_view word, Side side = Side::mounted) const;
  /// What `word` matches, which may be nothing.
  [[nodiscard]] std::vector<Item> matches(std::string_view word, Side side = Side::mounted) const;
  /// What the words match. Each one that matches nothing is reported.
  std::vector<Item> expand(std::span<const std::string> words, Side side = Side::mounted);
  [[nodiscard]] std::vector<Item> children(const Item& folder) const;
  /// Visits `top` and all that it holds.
  void descend(const Item& top, const std::function<void(const Item&)>& visit) const;

  /// Runs `work`. If it throws Error, that is reported and the exit code becomes 1.
  void attempt(const std::function<void()>& work);
  /// Attempts `work` on each match of each operand, or on the working folder if there is no operand.
  void for_each(const std::function<void(const Item&)>& work);
};

/// Throws Error in Hadoop's form, which wrapper scripts may look for: "`out': File exists".
[[noreturn]] void fail_on(std::string_view shown, std::string_view fault);
constexpr std::string_view no_such_file = "No such file or directory";

/// Throws Error if the item is a folder.
void require_file(const Item& item);
/// Throws Error unless the folder that would hold `path` exists.
void require_parent(const Invocation& call, const std::string& path, std::string_view shown);

}  // namespace trotter
