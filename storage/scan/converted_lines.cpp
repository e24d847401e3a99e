#include "storage/scan/converted_lines.hpp"

#include <functional>
#include <utility>

#include "storage/scan/line_source.hpp"

namespace trotter {
namespace {

thread_local const ConvertedLines* current = nullptr;

}  // namespace

ConvertedLines::ConvertedLines(std::string_view stored, std::string_view converted, size_t skipped)
    : stored_{stored}, converted_{converted}, skipped_{skipped}, outer_{std::exchange(current, this)} {}

ConvertedLines::~ConvertedLines() {
  current = outer_;
}

size_t ConvertedLines::stored_offset(const char* at, size_t otherwise) {
  if (!current || std::less{}(at, current->converted_.begin()) || std::less{}(current->converted_.end(), at)) {
    return otherwise;
  }
  // Converting moves bytes, but not from one line to another.
  std::string_view stored = current->stored_;
  for (std::string_view rest = current->converted_; !rest.empty() && take_line(rest).end() < at;) {
    take_line(stored);
  }
  return current->skipped_ + current->stored_.size() - stored.size();
}

}  // namespace trotter
