#include <fcntl.h>
#include <fmt/format.h>
#include <histedit.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <clocale>
#include <cstdlib>
#include <utility>

#include "app/shell/line_editor.hpp"
#include "runtime/error.hpp"
#include "runtime/terminal.hpp"
#include "runtime/text/utf8.hpp"

namespace trotter::shell {
namespace {

using terminal::Stream;

constexpr int most_entries = 2000;
constexpr size_t most_choices = 120;

constexpr std::pair<const char*, const char*> bindings[] = {
    {"^I", "trotter-complete"},    {"\\e[200~", "trotter-paste"}, {"^R", "em-inc-search-prev"},
    {"^W", "ed-delete-prev-word"}, {"^U", "vi-kill-line-prev"},   {"\\e[3~", "ed-delete-next-char"},
    {"\\e[1~", "ed-move-to-beg"},  {"\\e[4~", "ed-move-to-end"},  {"\\e[1;5D", "ed-prev-word"},
    {"\\e[1;5C", "em-next-word"},  {"\\e[1;5A", "ed-prev-line"},  {"\\e[1;5B", "ed-next-line"}};

class Entries {
 public:
  explicit Entries(const std::string& path) {
    apply(H_SETSIZE, most_entries);
    apply(H_SETUNIQUE, 1);
    apply(H_LOAD, path.c_str());
  }

  bool apply(int operation, auto argument) {
    HistEvent event{};
    return history(list_.get(), &event, operation, argument) >= 0;
  }
  [[nodiscard]] History* list() const { return list_.get(); }

 private:
  std::unique_ptr<History, decltype(&history_end)> list_{history_init(), history_end};
};

/// In columns, as `ls` lists files.
std::string list_choices(const std::vector<std::string>& choices, size_t columns) {
  std::vector<std::string> shown;
  size_t width = 0;
  for (size_t i = 0; i < std::min(choices.size(), most_choices); ++i) {
    width = std::max(width, terminal::width_of(shown.emplace_back(terminal::escape_controls(choices[i]))) + 2);
  }
  const size_t across = std::max(columns / width, 1UZ);
  const size_t down = (shown.size() + across - 1) / across;
  std::string text = "\n";
  for (size_t row = 0; row < down; ++row) {
    for (size_t i = row; i < shown.size(); i += down) {
      text += shown[i] + (i + down < shown.size() ? std::string(width - terminal::width_of(shown[i]), ' ') : "\n");
    }
  }
  return choices.size() > shown.size() ? fmt::format("{}and {} more\n", text, choices.size() - shown.size()) : text;
}

class Editline final : public LineEditor {
 public:
  explicit Editline(Options options) : options_{std::move(options)}, entries_{options_.history_path} {
    if (!editor_) {
      fail("cannot set up the terminal");
    }
    EditLine* editor = editor_.get();
    el_set(editor, EL_CLIENTDATA, this);
    el_set(editor, EL_EDITOR, "emacs");
    el_set(editor, EL_SIGNAL, 1);
    el_set(editor, EL_HIST, history, entries_.list());
    el_set(editor, EL_PROMPT, +[](EditLine* from) { return owner(from).prompt_.data(); });
    el_set(
        editor, EL_ADDFN, "trotter-complete", "Complete a word",
        +[](EditLine* from, int) { return owner(from).complete(); });
    el_set(
        editor, EL_ADDFN, "trotter-paste", "Take pasted text",
        +[](EditLine* from, int) { return owner(from).paste(); });
    for (const auto& [keys, command] : bindings) {
      el_set(editor, EL_BIND, keys, command, nullptr);
    }
    el_source(editor, nullptr);
  }

  std::optional<std::string> read(std::string prompt) override {
    prompt_ = std::move(prompt);
    el_set(editor_.get(), EL_PREP_TERM, 1);
    // The terminal then marks pasted text, whose tabs and line ends are not keys.
    const bool marks_pastes = terminal::screen_of(stream_).can_redraw;
    show(marks_pastes ? "\x1b[?2004h" : "");
    int count = 0;
    const char* line = el_gets(editor_.get(), &count);
    show(marks_pastes ? "\x1b[?2004l" : "");
    if (line == nullptr) {
      return std::nullopt;
    }
    const std::string_view text = line;
    return std::string{text.substr(0, text.size() - text.ends_with('\n'))};
  }

  void remember(const std::string& entry) override { entries_.apply(H_ENTER, entry.c_str()); }

  // The file is read again, under a lock, to keep what other shells have added.
  bool save(const std::string& entry) override {
    const char* path = options_.history_path.c_str();
    const int lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    bool is_saved = lock >= 0 && flock(lock, LOCK_EX) == 0;
    if (is_saved) {
      Entries saved{options_.history_path};
      is_saved = saved.apply(H_ENTER, entry.c_str()) && saved.apply(H_SAVE, path);
    }
    close(lock);
    return is_saved;
  }

 private:
  static Editline& owner(EditLine* editor) {
    void* data = nullptr;
    el_get(editor, EL_CLIENTDATA, &data);
    return *static_cast<Editline*>(data);
  }

  void show(const std::string& text) const {
    std::fputs(text.c_str(), file_);
    std::fflush(file_);
  }

  unsigned char complete() {
    const LineInfo* info = el_line(editor_.get());
    const std::string line{info->buffer, info->lastchar};
    const size_t cursor = info->cursor - info->buffer;
    const Completion completion = options_.complete(line, cursor);
    if (!completion.choices.empty()) {
      show(list_choices(completion.choices, terminal::screen_of(stream_).columns));
      // The line is drawn afresh, below the list.
      el_set(editor_.get(), EL_REFRESH);
      return CC_NORM;
    }
    const std::string_view replaced = std::string_view{line}.substr(cursor - completion.replaced, completion.replaced);
    el_deletestr(editor_.get(), static_cast<int>(std::ranges::count_if(replaced, std::not_fn(utf8::is_continuation))));
    return el_insertstr(editor_.get(), completion.text.c_str()) == 0 ? CC_REFRESH : CC_REFRESH_BEEP;
  }

  unsigned char paste() {
    constexpr std::wstring_view end_mark = L"\x1b[201~";
    std::wstring text;
    for (wchar_t character = 0, previous = 0; !text.ends_with(end_mark); previous = character) {
      if (el_wgetc(editor_.get(), &character) != 1) {
        return CC_EOF;
      }
      if (character != L'\n' || previous != L'\r') {
        text += character == L'\r' ? L'\n' : character;
      }
    }
    text.resize(text.size() - end_mark.size());
    el_winsertstr(editor_.get(), text.c_str());
    return CC_REFRESH;
  }

  Options options_;
  Entries entries_;
  std::string prompt_;
  /// Results may be going to a file.
  Stream stream_ = terminal::is_terminal(Stream::output) ? Stream::output : Stream::errors;
  std::FILE* file_ = stream_ == Stream::output ? stdout : stderr;
  std::unique_ptr<EditLine, decltype(&el_end)> editor_{el_init("trotter", stdin, file_, stderr), el_end};
};

}  // namespace

extern "C" [[gnu::visibility("default")]] void open_line_editor(LineEditor::Options options,
                                                                std::unique_ptr<LineEditor>& opened) {
  // Scripts are UTF-8 whatever the locale, and libedit drops what the locale cannot decode.
  if (std::setlocale(LC_CTYPE, "C.UTF-8") == nullptr) {  // NOLINT(concurrency-mt-unsafe): no job has started
    std::setlocale(LC_CTYPE, "");                        // NOLINT(concurrency-mt-unsafe)
  }
  // conda's ncurses looks only in its own environment, which an installed copy has left behind.
  setenv("TERMINFO_DIRS", "/etc/terminfo:/lib/terminfo:/usr/share/terminfo", 0);  // NOLINT(concurrency-mt-unsafe)
  opened = std::make_unique<Editline>(std::move(options));
}

}  // namespace trotter::shell
