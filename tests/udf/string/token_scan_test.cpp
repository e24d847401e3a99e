#include "udf/string/token_scan.hpp"

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <random>
#include <string>
#include <vector>

namespace trotter {
namespace {

std::vector<std::string_view> plain_tokens(std::string_view text, std::string_view delimiters) {
  std::vector<std::string_view> tokens;
  for (size_t start = 0; (start = text.find_first_not_of(delimiters, start)) != std::string_view::npos;) {
    start += tokens.emplace_back(text.substr(start, text.find_first_of(delimiters, start) - start)).size();
  }
  return tokens;
}

}  // namespace

TEST_CASE("the token scan agrees with a plain search at every length and density", "[tokenize]") {
  constexpr std::string_view delimiters = " ,\t~";
  constexpr std::string_view others = "a0\xA0\xAC|";
  std::mt19937 random{7};
  Arena arena;
  std::vector<std::string_view> texts{{}};
  for (const unsigned one_in : {1, 2, 6, 100}) {
    for (size_t size = 0; size < 200; ++size) {
      std::string text(size, ' ');
      std::ranges::generate(text,
                            [&] { return random() % one_in == 0 ? delimiters[random() % 4] : others[random() % 5]; });
      texts.push_back(arena.copy(text));
    }
  }
  std::vector<Range> ranges(texts.size());
  const auto tokens = scan_tokens(texts, AsciiSet{delimiters}, ranges.data(), arena);
  for (size_t row = 0; row < texts.size(); ++row) {
    CAPTURE(row);
    REQUIRE(
        std::ranges::equal(tokens.subspan(ranges[row].start, ranges[row].size), plain_tokens(texts[row], delimiters)));
  }
}

}  // namespace trotter
