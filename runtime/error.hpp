#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <exception>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace trotter {

/// A script as the user wrote it, before parameters and macros are expanded.
struct SourceFile {
  std::string path;
  std::string text;
};

/// Bytes of a script. Without a file it points nowhere.
struct Span {
  std::shared_ptr<const SourceFile> file;
  size_t offset = 0;
  size_t length = 0;
  /// The macro call, IMPORT or `run` that led here, if any.
  std::shared_ptr<const Span> caller;

  /// Counts from 1. Requires a file.
  [[nodiscard]] size_t line() const;
};

/// What is wrong, where, and what to try.
struct Diagnostic {
  std::string message;
  Span span;
  std::string hint;
};

/// `file:line:column: error: message`, the marked source line, its callers and the hint. Ends with a newline.
std::string render(const Diagnostic& diagnostic);

/// "did you mean 'x'?" for the candidate nearest to `name`, or "" if none is near.
std::string suggest_spelling(std::string_view name, std::span<const std::string> candidates);

/// `text` in single quotes for a message: cut if long, and with control characters escaped.
std::string quote(std::string_view text);

/// A fault in the user's script, data or surroundings. An engine bug is a std::logic_error instead.
class Error : public std::exception {
 public:
  explicit Error(Diagnostic diagnostic);
  explicit Error(std::string message);
  ~Error() override;

  [[nodiscard]] const char* what() const noexcept override { return diagnostic_.message.c_str(); }
  [[nodiscard]] const Diagnostic& diagnostic() const { return diagnostic_; }

  /// Places the error at `span`, unless it has a place already.
  void locate(const Span& span);

 private:
  Diagnostic diagnostic_;
};

[[noreturn]] void throw_error(const Span& span, fmt::string_view format, fmt::format_args arguments);

/// Throws an Error that has no place yet. A caller that knows the place adds it with `located`.
template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... arguments) {
  throw_error({}, format.str, fmt::make_format_args(arguments...));
}

template <class... Args>
[[noreturn]] void fail_at(const Span& span, fmt::format_string<Args...> format, Args&&... arguments) {
  throw_error(span, format.str, fmt::make_format_args(arguments...));
}

/// Returns `work()`. An Error that it throws with no place is placed at `span`.
template <class Work>
decltype(auto) located(const Span& span, Work&& work) {
  try {
    return work();
  } catch (Error& error) {
    error.locate(span);
    throw;
  }
}

/// Throws std::logic_error: the engine broke one of its own rules.
[[noreturn]] void internal_error(std::string_view what);

}  // namespace trotter
