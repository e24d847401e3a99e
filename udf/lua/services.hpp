#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/environment.hpp"
#include "runtime/text/regex.hpp"
#include "udf/lua/frame.hpp"
#include "udf/lua/json.hpp"
#include "udf/lua/misread.hpp"

namespace trotter::lua {

/// Reads the file with an absolute path or a URI, or gives nothing if there is none.
using FileReader = std::function<std::optional<std::string>(std::string_view path)>;

/// The engine's code, as one Lua state calls it. A service takes up to three strings and replies with any number.
/// Lua calls through the FFI, which it can compile, and no service calls back, so the Watchdog never jumps over one.
struct Services {
  /// Fills in the frame's members for calling them. All three must outlive this object.
  Services(const Environment& environment, const FileReader& read_file, Frame& frame);

  /// In the order of their numbers.
  static std::vector<std::string_view> names();

  const Environment& environment;
  const FileReader& read_file;
  Frame& frame;
  RegexCache patterns;
  JsonReader json;
  std::vector<Misread> misreads;
  Arena scratch;
  /// These three start afresh with each call. A reply with no data is nil.
  std::optional<Arena::Scope> latest_call;
  ByteBuffer buffer;
  std::vector<std::string_view> replies;
};

}  // namespace trotter::lua
