#include <catch2/catch_test_macros.hpp>

#include "tests/app/workplace.hpp"
#include "udf/registry.hpp"

namespace trotter {
namespace {

void check_example(const FunctionInfo& info, const Outcome& outcome) {
  CAPTURE(info.pig, info.hive, info.example, outcome.errors);
  CHECK(outcome.code == 0);
  if (info.gives != "*") {
    CHECK(outcome.output == fmt::format("{}\n", info.gives));
  }
}

TEST_CASE_METHOD(Workplace, "each Pig function's example gives what the reference says", "[reference]") {
  write("one", "1\n");
  size_t number = 0;
  for (const FunctionEntry& entry : FunctionRegistry::builtin().entries()) {
    if (const FunctionInfo& info = entry.info; !info.summary.empty()) {
      Outcome outcome = run_script(fmt::format("DEFINE f {}({}); b = FOREACH (LOAD 'one') GENERATE f({}); DUMP b;",
                                               info.pig, info.example_options, info.example));
      if (outcome.output.size() >= 3) {
        outcome.output = outcome.output.substr(1, outcome.output.size() - 3) + "\n";
      }
      check_example(info, outcome);
      ++number;
    }
  }
  CHECK(number > 200);
}

TEST_CASE_METHOD(Workplace, "each Hive function's example gives what the reference says", "[reference]") {
  size_t number = 0;
  for (const FunctionEntry& entry : FunctionRegistry::hive().entries()) {
    if (const FunctionInfo& info = entry.info; !info.summary.empty()) {
      const std::string name = fmt::format("s{}.hql", ++number);
      // A stand-in for a Java class has no name until it is given one.
      const std::string start = info.hive.contains('.')
                                    ? fmt::format("CREATE TEMPORARY FUNCTION f AS '{}'; SELECT f", info.hive)
                                    : fmt::format("SELECT `{}`", info.hive);
      write(name, fmt::format("{}({}){};", start, info.example, info.example_options.empty() ? "" : " OVER ()"));
      check_example(info, run("TZ=UTC trotter hive -S -f " + name));
    }
  }
  CHECK(number > 150);
}

TEST_CASE_METHOD(Workplace, "the manual has the reference that the registry gives", "[reference]") {
  for (const std::string language : {"pig", "hive"}) {
    INFO("to update it: trotter functions " << language << " > docs/" << language << "-functions.md");
    const bool current =
        run("trotter functions " + language).output ==
        read_file(local_file_system(), fmt::format("{}/docs/{}-functions.md", TROTTER_SOURCE, language));
    CHECK(current);
  }
}

}  // namespace
}  // namespace trotter
