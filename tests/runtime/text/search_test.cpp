#include "runtime/text/search.hpp"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <random>
#include <string>

#include "runtime/text/utf8.hpp"

namespace trotter {
namespace {

std::string random_text(std::mt19937& random, size_t letters, size_t alphabet) {
  constexpr const char* all[] = {"a", "b", "х", "ц", "語", "\u2026", "😀", "\u2028", "\u0085", "\n", "\r"};
  std::string text;
  while (letters-- > 0) {
    text += all[random() % (random() % 20 == 0 ? alphabet : std::min(alphabet, 7UZ))];
  }
  return text;
}

TEST_CASE("the vector searches agree with plain ones", "[text]") {
  std::mt19937 random{3};
  for (int trial = 0; trial < 5000; ++trial) {
    const std::string text = random_text(random, random() % 70, 2 + random() % 10);
    const std::string wanted = random_text(random, random() % 4, 5);
    const size_t from = random() % 2 * (random() % 50);
    const auto has = [&](const char* part) { return text.contains(part); };
    size_t units = 0;
    for (std::string_view rest = text; !rest.empty(); units += 1 + (utf8::take_character(rest) > 0xFFFF)) {
      if (utf8::utf16_offset(text, units) != text.size() - rest.size()) {
        FAIL("unit " << units << " of " << text);
      }
    }
    if (find_text(text, wanted, from) != text.find(wanted, from) || utf8::utf16_length(text) != units ||
        has_line_break(text) != (has("\n") || has("\r") || has("\u2028") || has("\u0085"))) {
      FAIL(wanted << " in " << text);
    }
  }
  CHECK(find_text(std::string(40, 'a') + "b", "ab") == 39);
}

}  // namespace
}  // namespace trotter
