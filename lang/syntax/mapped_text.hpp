#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/error.hpp"

namespace trotter {

/// From the start of `first` to the end of `last`, or just `first` if `last` is not later in the same text.
Span cover(const Span& first, const Span& last);

/// Text put together from pieces of scripts and the values of parameters. It knows where each byte was written.
/// A `part` must be a view into the `text()` of the object that is asked about it.
class MappedText {
 public:
  MappedText() = default;
  explicit MappedText(std::shared_ptr<const SourceFile> file);

  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] Span span(std::string_view part) const;

  void append_copy(const MappedText& source, std::string_view part);
  /// All of `replacement` maps to all of `origin`.
  void append_replacement(std::string_view replacement, Span origin);
  /// Records what led to the text that is here now: a macro call, IMPORT or `run`.
  void set_caller(const Span& caller);

 private:
  struct Piece {
    size_t start = 0;
    Span origin;
    bool is_copy = false;
  };

  [[nodiscard]] size_t piece_at(size_t offset) const;
  /// Where the bytes [begin, end) of one piece were written.
  [[nodiscard]] static Span origin_of(const Piece& piece, size_t begin, size_t end);

  std::string text_;
  std::vector<Piece> pieces_;
};

}  // namespace trotter
