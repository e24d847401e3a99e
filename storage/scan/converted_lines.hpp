#pragma once

#include <string_view>

namespace trotter {

/// While it lives, `LineChunk::place` on this thread can place the bytes of lines that were converted from another
/// encoding.
class ConvertedLines {
 public:
  /// `stored` starts `skipped` bytes into its chunk.
  ConvertedLines(std::string_view stored, std::string_view converted, size_t skipped = 0);
  ConvertedLines(const ConvertedLines&) = delete;
  ~ConvertedLines();

  /// If `at` is in this thread's converted text: how far into the stored chunk its line starts. Otherwise `otherwise`.
  static size_t stored_offset(const char* at, size_t otherwise);

 private:
  std::string_view stored_;
  std::string_view converted_;
  size_t skipped_;
  const ConvertedLines* outer_;
};

}  // namespace trotter
