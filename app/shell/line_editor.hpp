#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace trotter::shell {

/// What Tab does.
struct Completion {
  /// The text takes the place of this many bytes before the cursor.
  size_t replaced = 0;
  std::string text;
  /// If there are any, they are listed instead.
  std::vector<std::string> choices;
};

/// Reads from the terminal, with editing, history and completion.
class LineEditor {
 public:
  struct Options {
    /// Its folder exists. With no path, nothing is saved.
    std::string history_path;
    /// Takes the line, and the cursor's offset in it. It must not throw.
    std::function<Completion(std::string_view line, size_t cursor)> complete;
  };

  virtual ~LineEditor() = default;

  /// A line, or several if they were pasted or recalled, with no final line end. Gives nothing at the end of the input,
  /// or if a signal interrupts it.
  virtual std::optional<std::string> read(std::string prompt) = 0;
  /// The entry can be recalled in this session.
  virtual void remember(const std::string& entry) = 0;
  /// And in later ones. Gives false if the file cannot be written.
  virtual bool save(const std::string& entry) = 0;
};

/// The `editor` module's `open_line_editor`. There may be only one editor at a time.
using OpenLineEditor = void(LineEditor::Options options, std::unique_ptr<LineEditor>& opened);

}  // namespace trotter::shell
