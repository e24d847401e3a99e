#pragma once

#include <memory>
#include <string_view>

#include "runtime/dynamic.hpp"

// JSON to and from dynamic values, which Lua can read and write.

namespace trotter::lua {

/// One thread uses it at a time.
class JsonReader {
 public:
  JsonReader();
  ~JsonReader();

  /// Appends the value, in which an array is a list and an object is a map. Gives what is wrong with `text`, if any.
  std::string_view read(std::string_view text, ByteBuffer& out);

 private:
  struct Parser;
  std::unique_ptr<Parser> parser_;
};

/// Throws Error for NaN and the infinities.
void append_json(Dynamic value, ByteBuffer& out, Arena& scratch);

}  // namespace trotter::lua
