#include "runtime/terminal.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <utf8proc.h>

#include <array>
#include <cstdlib>
#include <utility>

#include "runtime/text/utf8.hpp"

namespace trotter::terminal {
namespace {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

/// C0, DEL, C1, and the marks that reverse the rest of a line.
bool is_control(char32_t character) {
  return character < ' ' || (character >= 0x7f && character < 0xa0) || (character >= 0x202a && character <= 0x202e) ||
         (character >= 0x2066 && character <= 0x2069);
}

std::string escape(std::string_view text, bool keeps_layout) {
  std::string shown;
  while (!text.empty()) {
    const std::string_view bytes = text.substr(0, utf8::character_size(text[0]));
    if (static_cast<uint8_t>(text[0]) >= 0x80 && !utf8::is_valid(bytes)) {
      shown += fmt::format("\\x{:02x}", static_cast<uint8_t>(text[0]));
      text.remove_prefix(1);
      continue;
    }
    const bool is_layout = text[0] == '\t' || text[0] == '\n' || text.starts_with("\r\n");
    const char32_t character = utf8::take_character(text);
    if (!is_control(character) || (keeps_layout && is_layout)) {
      shown += bytes;
    } else if (const size_t named = std::string_view{"\t\n\r"}.find(bytes); named != std::string_view::npos) {
      shown += {'\\', "tnr"[named]};
    } else {
      shown += fmt::format("\\u{:04x}", static_cast<uint32_t>(character));
    }
  }
  return shown;
}

size_t take_width(std::string_view& text) {
  return utf8proc_charwidth(static_cast<int32_t>(utf8::take_character(text)));
}

}  // namespace

std::string Screen::paint(Style style, std::string_view text) const {
  static constexpr std::array codes{1, 2, 31, 32, 33};
  return has_colour && !text.empty() ? fmt::format("\x1b[{}m{}\x1b[0m", codes[std::to_underlying(style)], text)
                                     : std::string{text};
}

bool is_terminal(Stream stream) {
  return isatty(std::to_underlying(stream)) != 0;
}

Screen screen_of(Stream stream) {
  winsize size{};
  if (ioctl(std::to_underlying(stream), TIOCGWINSZ, &size) != 0) {
    return {};
  }
  const bool can_redraw = variable("TERM") != "dumb";
  return {.is_terminal = true,
          .can_redraw = can_redraw,
          .has_colour = can_redraw && variable("NO_COLOR").empty(),
          .columns = size.ws_col > 0 ? size.ws_col : 80UZ,
          .rows = size.ws_row > 0 ? size.ws_row : 24UZ};
}

std::string escape_controls(std::string_view text) {
  return escape(text, false);
}

std::string escape_controls_in_lines(std::string_view text) {
  return escape(text, true);
}

size_t width_of(std::string_view text) {
  size_t width = 0;
  while (!text.empty()) {
    width += take_width(text);
  }
  return width;
}

std::string cut_to(std::string_view text, size_t width) {
  if (width_of(text) <= width) {
    return std::string{text};
  }
  size_t kept = 0;
  size_t used = 0;
  for (std::string_view rest = text; (used += take_width(rest)) < width;) {
    kept = text.size() - rest.size();
  }
  return width == 0 ? "" : fmt::format("{}…", text.substr(0, kept));
}

}  // namespace trotter::terminal
