#pragma once

#include <string_view>

#include "runtime/memory/arena.hpp"

// Stray bytes are those that are not text in the encoding that data is read in. Replacing them loses what they stood
// for, so whatever makes a string of data tells the running job, which decides whether it may go on.

namespace trotter {

/// Any thread may use it.
class StrayByteListener {
 public:
  virtual ~StrayByteListener() = default;

  /// `word` is the first stray byte of a value, with the letters round it. Throws Error to refuse it.
  virtual void hear(std::string_view word, std::string_view encoding) = 0;

  /// This thread's, or null. `run_on_threads` hands it on.
  static StrayByteListener* current();

  class Scope {
   public:
    explicit Scope(StrayByteListener* listener);
    Scope(const Scope&) = delete;
    ~Scope();

   private:
    StrayByteListener* outer_;
  };
};

/// Tells this thread's listener, if it has one, that `text[at]` is a stray byte.
void note_stray_byte(std::string_view text, size_t at, std::string_view encoding);

/// `utf8::repair` for data: the listener hears of what is replaced.
std::string_view read_utf8(std::string_view bytes, Arena& arena);

/// The index of the first byte that is not UTF-8, or else the size.
size_t find_stray_byte(std::string_view bytes);

}  // namespace trotter
