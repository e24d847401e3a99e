#include <algorithm>
#include <string>

#include "runtime/text/search.hpp"
#include "udf/datetime/text_cache.hpp"
#include "udf/hive/scalar/forms.hpp"
#include "udf/string/search.hpp"

namespace trotter::hive {
namespace {

/// Stands for `_`. No UTF-8 has this byte.
constexpr char any_character = '\xFF';

/// What lies between two `%`.
class Piece {
 public:
  void add(char byte) {
    bytes_.insert(size_++, 1, byte);
    characters_ += !utf8::is_continuation(byte);
    plain_ &= byte != any_character;
  }

  [[nodiscard]] bool is_plain() const { return plain_; }
  /// It is padded.
  [[nodiscard]] Text text() const { return {bytes_.data(), size_}; }

  /// Each of these three removes from `rest` its match and whatever it passed on the way, or else gives false.
  bool take_start(Text& rest) const {
    size_t at = 0;
    for (const char byte : text()) {
      if (at == rest.size() || (byte != any_character && byte != rest[at])) {
        return false;
      }
      at += byte == any_character ? utf8::character_size(rest[at]) : 1;
    }
    rest.remove_prefix(at);
    return true;
  }

  bool take_end(Text& rest) const {
    size_t start = rest.size();
    for (size_t left = characters_; left > 0 && start > 0;) {
      left -= !utf8::is_continuation(rest[--start]);
    }
    Text tail = rest.substr(start);
    rest = rest.substr(0, start);
    return take_start(tail);
  }

  bool take_first(Text& rest) const {
    if (plain_) {
      const size_t found = find_text(rest, text());
      rest.remove_prefix(found == Text::npos ? 0 : found + size_);
      return found != Text::npos;
    }
    for (; !rest.empty(); rest.remove_prefix(utf8::character_size(rest[0]))) {
      if (take_start(rest)) {
        return true;
      }
    }
    return false;
  }

 private:
  std::string bytes_ = std::string(block_padding, '\0');
  size_t size_ = 0;
  size_t characters_ = 0;
  bool plain_ = true;
};

/// A backslash escapes `%` and `_`, and before anything else is itself.
std::vector<Piece> split_pattern(Text pattern) {
  std::vector<Piece> pieces(1);
  for (; !pattern.empty(); pattern.remove_prefix(1)) {
    if (pattern.starts_with("\\%") || pattern.starts_with("\\_")) {
      pattern.remove_prefix(1);
      pieces.back().add(pattern[0]);
    } else if (pattern[0] == '%') {
      pieces.emplace_back();
    } else {
      pieces.back().add(pattern[0] == '_' ? any_character : pattern[0]);
    }
  }
  return pieces;
}

/// The earliest place for each piece leaves the most room for the rest, so nothing is ever tried twice.
bool matches(Text text, std::span<const Piece> pieces) {
  if (!pieces.front().take_start(text)) {
    return false;
  }
  if (pieces.size() == 1) {
    return text.empty();
  }
  return pieces.back().take_end(text) &&
         std::ranges::all_of(pieces.subspan(1, pieces.size() - 2),
                             [&](const Piece& piece) { return piece.take_first(text); });
}

/// Binds `test(text, piece's text)`.
template <class Test>
BoundFunction bind_shape(const Piece& piece, bool cheap, Test test) {
  const auto kernel = [piece, test](const Batch& arguments, Arena& arena) {
    return map_every_row<Text>(arguments[0], arena,
                               [&, wanted = piece.text()](Text text) { return test(text, wanted); });
  };
  return {.result = {.type = Kind::boolean}, .kernel = kernel, .cheap = cheap};
}

/// Patterns with one plain piece: `a`, `a%`, `%a` and `%a%`.
std::optional<BoundFunction> bind_simple_shape(const std::vector<Piece>& pieces) {
  if (!std::ranges::all_of(pieces, &Piece::is_plain)) {
    return std::nullopt;
  }
  const bool open_start = pieces.front().text().empty();
  const bool open_end = pieces.back().text().empty();
  if (pieces.size() == 1) {
    return bind_shape(pieces[0], true, [](Text text, Text wanted) { return equal_padded(text, wanted); });
  }
  if (pieces.size() == 2 && open_end) {
    return bind_shape(pieces[0], true, [](Text text, Text wanted) { return starts_with_padded(text, wanted); });
  }
  if (pieces.size() == 2 && open_start) {
    return bind_shape(pieces[1], true, [](Text text, Text wanted) { return ends_with_padded(text, wanted); });
  }
  if (pieces.size() == 3 && open_start && open_end) {
    return bind_shape(pieces[1], false, [](Text text, Text wanted) { return contains_text(text, wanted); });
  }
  return std::nullopt;
}

BoundFunction bind_like(const Call& call) {
  if (auto simple = constant_text(call.arguments[1]).transform(split_pattern).and_then(bind_simple_shape)) {
    return *std::move(simple);
  }
  return bind_rows([patterns = TextCache<split_pattern>{call.arguments[1]}](Text text, Text pattern) mutable {
    return matches(text, patterns.get(pattern));
  });
}

}  // namespace

void register_like(FunctionRegistry& registry) {
  registry.add(
      {.hive = "like",
       .usage = "text, pattern",
       .summary = "Whether all the text fits a pattern, in which `_` is any character and `%` any run of them.",
       .example = "'heron', 'h_r%'",
       .gives = "true"},
      {{.parameters = std::vector<Type>(2, Kind::string), .bind = bind_like}});
}

}  // namespace trotter::hive
