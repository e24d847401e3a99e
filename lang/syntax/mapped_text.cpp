#include "lang/syntax/mapped_text.hpp"

#include <algorithm>

namespace trotter {

Span cover(const Span& first, const Span& last) {
  Span span = first;
  if (last.file == first.file && last.offset >= first.offset) {
    span.length = std::max(first.length, last.offset + last.length - first.offset);
  }
  return span;
}

MappedText::MappedText(std::shared_ptr<const SourceFile> file) : text_{file->text} {
  pieces_.push_back({.origin = {.file = std::move(file), .length = text_.size()}, .is_copy = true});
}

Span MappedText::span(std::string_view part) const {
  if (pieces_.empty()) {
    return {};
  }
  const size_t begin = part.data() - text_.data();
  const size_t end = begin + part.size();
  const Piece& first = pieces_[piece_at(begin)];
  const Piece& last = pieces_[piece_at(part.empty() ? begin : end - 1)];
  return &first == &last ? origin_of(first, begin, end)
                         : cover(origin_of(first, begin, begin), origin_of(last, last.start, end));
}

void MappedText::append_copy(const MappedText& source, std::string_view part) {
  size_t begin = part.data() - source.text_.data();
  const size_t end = begin + part.size();
  for (size_t i = source.piece_at(begin); begin < end; ++i) {
    const Piece& piece = source.pieces_[i];
    const size_t stop = i + 1 < source.pieces_.size() ? std::min(end, source.pieces_[i + 1].start) : end;
    pieces_.push_back({.start = text_.size(), .origin = origin_of(piece, begin, stop), .is_copy = piece.is_copy});
    text_.append(source.text_, begin, stop - begin);
    begin = stop;
  }
}

void MappedText::append_replacement(std::string_view replacement, Span origin) {
  pieces_.push_back({.start = text_.size(), .origin = std::move(origin)});
  text_ += replacement;
}

void MappedText::set_caller(const Span& caller) {
  const auto shared = std::make_shared<const Span>(caller);
  for (Piece& piece : pieces_) {
    piece.origin.caller = shared;
  }
}

size_t MappedText::piece_at(size_t offset) const {
  return std::ranges::upper_bound(pieces_, offset, {}, &Piece::start) - pieces_.begin() - 1;
}

Span MappedText::origin_of(const Piece& piece, size_t begin, size_t end) {
  Span span = piece.origin;
  if (piece.is_copy) {
    span.offset += begin - piece.start;
    span.length = end - begin;
  }
  return span;
}

}  // namespace trotter
