#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <string>

#include "runtime/text/regex.hpp"
#include "runtime/text/utf8.hpp"

namespace trotter {

using Catch::Matchers::ContainsSubstring;

TEST_CASE("bad UTF-8 is replaced as Java replaces it", "[utf8]") {
  Arena arena;
  CHECK(utf8::repair("a whole word, crème", arena) == "a whole word, crème");
  CHECK(utf8::repair("caf\xE9 noir", arena) == "caf\uFFFD noir");
  CHECK(utf8::repair("\xF0\x9F\x98", arena) == "\uFFFD");
  CHECK(utf8::repair("\xC0\x80", arena) == "\uFFFD\uFFFD");
  CHECK(utf8::repair("\xED\xA0\x80", arena) == "\uFFFD");
  CHECK(utf8::repair("\xF4\x90\x80\x80", arena) == "\uFFFD\uFFFD\uFFFD\uFFFD");
}

TEST_CASE("text is counted, cut and ordered in UTF-16 units", "[utf8]") {
  Arena arena;
  CHECK(utf8::utf16_length("eight ok é😀") == 12);
  CHECK(utf8::utf16_offset("eight ok é😀!", 12) == 15);
  CHECK(utf8::utf16_slice("a😀é😀b", 1, 4, arena) == "😀é");
  CHECK(utf8::utf16_slice("a😀é😀b", 2, 5, arena) == "?é?");
  CHECK(utf8::compare_utf16("long prefix \uFFFD", "long prefix 😀") > 0);
  CHECK(utf8::compare_utf16("é", "😀") < 0);
  CHECK(utf8::compare_utf16("a", "ab") < 0);
}

TEST_CASE("a repeated group matches a line of megabytes", "[regex]") {
  Regex regex{"(a|b)*c", Regex::Mode::whole};
  CHECK(regex.match(std::string(2'000'000, 'a') + 'c'));
}

TEST_CASE("endless backtracking is an error that quotes the pattern", "[regex]") {
  Regex regex{"(a+)+\\d", Regex::Mode::whole};
  CHECK_THROWS_WITH(regex.match(std::string(60, 'a')), ContainsSubstring("(a+)+") && ContainsSubstring("backtracks"));
}

TEST_CASE("a deeply nested pattern is an error, not a crash", "[regex]") {
  CHECK_THROWS_WITH(Regex{std::string(100'000, '(')}, ContainsSubstring("nests too deeply"));
  CHECK_THROWS_WITH(Regex{std::string(100'000, '[')}, ContainsSubstring("nests too deeply"));
}

TEST_CASE("copies of a regex keep their own matches", "[regex]") {
  Regex first{"(\\d+)"};
  Regex second = first;
  REQUIRE(first.match("a 12"));
  REQUIRE(second.match("345 b"));
  CHECK(*first.group(1) == "12");
  CHECK(*second.group(1) == "345");
}

}  // namespace trotter
