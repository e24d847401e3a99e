#include "runtime/error.hpp"

#include <catch2/catch_test_macros.hpp>

namespace trotter {

TEST_CASE("a diagnostic marks its place in the source line", "[error]") {
  const auto file = std::make_shared<SourceFile>("daily.pig", "a = LOAD 'x';\r\né = FILTER a BY usre;\n");
  const Diagnostic diagnostic{.message = "no field 'usre'", .span = {file, 32, 4}, .hint = "did you mean 'user'?"};

  CHECK(render(diagnostic) ==
        "daily.pig:2:17: error: no field 'usre'\n"
        "  2 | é = FILTER a BY usre;\n"
        "    |                 ^~~~\n"
        "hint: did you mean 'user'?\n");
}

TEST_CASE("a diagnostic shows only the near part of a very long line", "[error]") {
  const auto file = std::make_shared<SourceFile>("wide.pig", std::string(5000, 'a') + "usre" + std::string(5000, 'b'));

  CHECK(render({.message = "no field", .span = {file, 5000, 4}}) ==
        fmt::format("wide.pig:1:5001: error: no field\n  1 | ...{}usre{}...\n    | {}^~~~\n", std::string(100, 'a'),
                    std::string(196, 'b'), std::string(103, ' ')));
}

TEST_CASE("only a near name is suggested", "[error]") {
  const std::vector<std::string> names{"user", "visits"};

  CHECK(suggest_spelling("usre", names) == "did you mean 'user'?");
  CHECK(suggest_spelling("VISITS", names) == "did you mean 'visits'?");
  CHECK(suggest_spelling("salary", names).empty());
}

}  // namespace trotter
