#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "runtime/dynamic.hpp"
#include "runtime/error.hpp"
#include "storage/format/rows/parts.hpp"
#include "storage/fs/path_text.hpp"

// For storers that treat a row by its key. Every thread prints keys and lines, each with `append_member`, and the
// thread that delivers them only takes them apart.

namespace trotter {

/// Removes what one `append_member` wrote from the start of `bytes`.
inline std::string_view take_member(std::string_view& bytes) {
  const std::string_view member = bytes.substr(4, load<uint32_t>(bytes.data()));
  bytes.remove_prefix(4 + member.size());
  return member;
}

/// The fields that make a key.
class KeyFields {
 public:
  /// `'0'` or `'2,0'`. Throws Error.
  explicit KeyFields(std::string_view list) {
    for (const std::string_view word : split_words(list, ',')) {
      positions_.push_back(parse_count(word, "the position of a field, counting from 0"));
    }
    if (positions_.empty()) {
      fail("there must be the position of at least one field, such as '0'");
    }
    least_width_ = std::ranges::max(positions_) + 1;
  }

  [[nodiscard]] const std::vector<size_t>& positions() const { return positions_; }

  /// Throws Error if a row of that many fields has no key.
  void check_width(size_t width) const {
    if (width < least_width_) {
      fail("the storer's key is field ${}, but a row has only {} fields", least_width_ - 1, width);
    }
  }

 private:
  std::vector<size_t> positions_;
  size_t least_width_;
};

}  // namespace trotter
