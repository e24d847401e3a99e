#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/vector/builder.hpp"

namespace trotter {

/// The quick way through the usual line of JSON: an object whose wanted values are numbers, words, or strings with no
/// escapes. It expects the keys in the schema's order, and stops at the last one wanted. Any other line it leaves for
/// a full parser. One thread uses it at a time.
class FlatJsonReader {
 public:
  /// `wanted` holds positions among `names`. With `any_case`, keys match whatever the case of their ASCII letters.
  FlatJsonReader(std::span<const std::string> names, std::vector<size_t> wanted, bool any_case);

  /// Adds the text of each wanted field to that child of `row`, or gives false and adds nothing. `line` must be padded.
  bool read(std::string_view line, VectorBuilder& row);

 private:
  struct Member {
    /// `"name":`, padded.
    std::string label;
    size_t label_size;
    bool wanted = false;
    /// The number of the latest line that had it, and its text there, which has no data if it is null.
    uint64_t line = 0;
    std::string_view value;
  };

  bool find_values(const char* at, const char* end);
  /// Moves past a key and its colon, or sets `at` to null. Gives null for a key that is not in the schema.
  Member* take_key(const char*& at, const char* end);

  std::vector<Member> members_;
  std::vector<size_t> wanted_;
  bool any_case_;
  uint64_t line_ = 0;
};

}  // namespace trotter
