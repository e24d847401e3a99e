#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace trotter {

class FileSystem;
class Tally;
class UserFunctions;
class Warehouse;

/// What SET, -D and property files say. Any key is accepted. A getter throws Error if the value does not fit it.
class Settings {
 public:
  void set(std::string key, std::string value);

  [[nodiscard]] std::optional<std::string> text(std::string_view key) const;
  [[nodiscard]] bool flag(std::string_view key, bool otherwise) const;
  [[nodiscard]] int64_t integer(std::string_view key, int64_t otherwise) const;
  /// A positive number, with an optional unit: `512`, `64KB`, `2g`.
  [[nodiscard]] size_t size(std::string_view key, size_t otherwise) const;
  [[nodiscard]] const std::map<std::string, std::string, std::less<>>& all() const { return values_; }

 private:
  std::map<std::string, std::string, std::less<>> values_;
};

/// What a session's statements see of the world.
struct Environment {
  Settings settings;
  /// Where relative paths start: the folder that trotter started in, until `cd` moves it.
  std::string working_folder;
  FileSystem* files = nullptr;
  /// The tables, which are not opened until one is asked for.
  Warehouse* warehouse = nullptr;
  /// The functions, loaders and storers that the session's Lua files define.
  UserFunctions* functions = nullptr;
  /// What the running job has counted, for its summary.
  Tally* tally = nullptr;
  /// Set when the user asks the running statement to stop.
  const std::atomic<bool>* cancelled = nullptr;
};

}  // namespace trotter
