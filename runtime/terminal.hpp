#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

// What a terminal can show, and text made fit for one. storage/fs/console.hpp does the writing.

namespace trotter::terminal {

enum class Stream : uint8_t { input, output, errors };

enum class Style : uint8_t { bold, faint, red, green, yellow };

/// Where text is going. The default is a file or a pipe: plain, and of any size.
struct Screen {
  bool is_terminal = false;
  /// Whether it can move its cursor and erase, as a progress bar needs.
  bool can_redraw = false;
  /// False under NO_COLOR.
  bool has_colour = false;
  size_t columns = ~0UZ;
  size_t rows = ~0UZ;

  /// `text` in that style, if there is colour.
  [[nodiscard]] std::string paint(Style style, std::string_view text) const;
};

bool is_terminal(Stream stream);
/// As it is now: a window may be resized.
Screen screen_of(Stream stream);

/// Any bytes, with whatever could drive a terminal spelled out: `\n`, `\u001b`, or `\xff` for invalid UTF-8.
std::string escape_controls(std::string_view text);
/// The same, but tabs and line ends stay.
std::string escape_controls_in_lines(std::string_view text);

/// The columns that escaped text takes.
size_t width_of(std::string_view text);
/// Escaped text of at most `width` columns, which ends with an ellipsis if it was cut.
std::string cut_to(std::string_view text, size_t width);

}  // namespace trotter::terminal
