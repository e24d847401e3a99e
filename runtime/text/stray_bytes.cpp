#include "runtime/text/stray_bytes.hpp"

#include <algorithm>
#include <utility>

#include "runtime/text/script_text.hpp"
#include "runtime/text/utf8.hpp"

namespace trotter {
namespace {

thread_local StrayByteListener* current_listener = nullptr;

/// No format quotes or escapes these, so a word is spelled in a value as it is in its file.
bool is_in_word(char byte) {
  return script_text::is_letter(byte) || script_text::is_digit(byte) || static_cast<uint8_t>(byte) >= 0x80;
}

}  // namespace

StrayByteListener* StrayByteListener::current() {
  return current_listener;
}

StrayByteListener::Scope::Scope(StrayByteListener* listener) : outer_{std::exchange(current_listener, listener)} {}

StrayByteListener::Scope::~Scope() {
  current_listener = outer_;
}

void note_stray_byte(std::string_view text, size_t at, std::string_view encoding) {
  if (!current_listener) {
    return;
  }
  constexpr size_t reach = 20;
  size_t start = at;
  size_t end = at + 1;
  while (start > 0 && at - start < reach && is_in_word(text[start - 1])) {
    --start;
  }
  while (end < text.size() && end - at < reach && is_in_word(text[end])) {
    ++end;
  }
  current_listener->hear(text.substr(start, end - start), encoding);
}

std::string_view read_utf8(std::string_view bytes, Arena& arena) {
  const std::string_view text = utf8::repair(bytes, arena);
  if (text.data() != bytes.data()) [[unlikely]] {
    note_stray_byte(bytes, find_stray_byte(bytes), "UTF-8");
  }
  return text;
}

size_t find_stray_byte(std::string_view bytes) {
  size_t at = 0;
  while (at < bytes.size() && utf8::is_valid(bytes.substr(at, utf8::character_size(bytes[at])))) {
    at += utf8::character_size(bytes[at]);
  }
  return std::min(at, bytes.size());
}

}  // namespace trotter
