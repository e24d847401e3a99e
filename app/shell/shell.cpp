#include "app/shell/shell.hpp"

#include <algorithm>

#include "app/report.hpp"
#include "app/shell/completion.hpp"
#include "app/shell/secrets.hpp"
#include "app/signals.hpp"
#include "app/version.hpp"
#include "lang/syntax/script_file.hpp"
#include "runtime/module.hpp"
#include "runtime/text/script_text.hpp"
#include "storage/fs/console.hpp"
#include "storage/fs/files.hpp"
#include "storage/fs/local_file_system.hpp"
#include "storage/fs/path_text.hpp"
#include "storage/write/table_sink.hpp"

namespace trotter::shell {
namespace {

/// Whichever of these a user tries, in any dialect, it works.
bool is_farewell(std::string_view entry) {
  const std::string word =
      script_text::to_lower(script_text::trim_blanks(entry.substr(0, entry.find_last_not_of("; ") + 1)));
  return word == "quit" || word == "exit" || word == "\\q";
}

class Shell {
 public:
  Shell(Dialect& dialect, const Environment& environment) : dialect_{dialect}, environment_{environment} {
    const auto on_tab = [this](std::string_view line, size_t cursor) {
      return complete(dialect_, entry_ + std::string{line}, entry_.size() + cursor, environment_);
    };
    module_function<OpenLineEditor>("editor", "open_line_editor")({history_path_, on_tab}, editor_);
  }

  /// Gives false if the user quits.
  bool run(const MappedText& entry) {
    try {
      return dialect_.run(entry);
    } catch (const std::exception& error) {
      if (*environment_.cancelled) {
        write_notice("\nInterrupted.");
      } else {
        report(diagnostic_of(error), environment_.settings);
      }
      return true;
    }
  }

  /// Reads a line, and runs the entry if that completes it. Gives false if the user quits.
  bool step() {
    const std::optional<std::string> line = editor_->read(dialect_.prompt(!entry_.empty()));
    if (!line) {
      write_notice(*environment_.cancelled ? "^C" : "");
      entry_.clear();
      return *environment_.cancelled;
    }
    entry_ += *line + '\n';
    const std::string entry{script_text::trim_blanks(entry_)};
    if (is_farewell(entry)) {
      return false;
    }
    if (!dialect_.is_complete(entry)) {
      return true;
    }
    entry_.clear();
    if (entry.empty()) {
      return true;
    }
    record(entry);
    return run(decode_script(std::string{dialect_.name()}, entry));
  }

 private:
  void record(const std::string& entry) {
    editor_->remember(entry);
    if (!saves_history_ || holds_secret(entry)) {
      return;
    }
    try {
      make_folders(*environment_.files, parent_path(history_path_));
      saves_history_ = editor_->save(entry);
    } catch (const Error&) {
      saves_history_ = false;
    }
    if (!saves_history_) {
      write_notice(fmt::format("warning: cannot write {}, so history is not saved", quote(history_path_)));
    }
  }

  Dialect& dialect_;
  const Environment& environment_;
  std::string history_path_ = join_path(trotter_home(), fmt::format("{}_history", dialect_.name()));
  bool saves_history_ = true;
  std::unique_ptr<LineEditor> editor_;
  /// The lines so far, each with its line end.
  std::string entry_;
};

}  // namespace

void prepare(Environment& environment) {
  if (terminal::is_terminal(terminal::Stream::output) && !environment.settings.text(table_setting)) {
    environment.settings.set(std::string{table_setting}, "true");
  }
}

void run(Dialect& dialect, std::span<const MappedText> startup, const Environment& environment) {
  signals::survive_interrupts();
  Shell shell{dialect, environment};
  write_notice(
      fmt::format("trotter {}, running {}. Type help for help, and quit to leave.", version(), dialect.language()));
  bool goes_on = std::ranges::all_of(startup, [&](const MappedText& script) { return shell.run(script); });
  while (signals::resume() && goes_on) {
    goes_on = shell.step();
  }
}

}  // namespace trotter::shell
