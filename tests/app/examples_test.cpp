#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "tests/app/workplace.hpp"

using Catch::Matchers::ContainsSubstring;

namespace trotter {

TEST_CASE_METHOD(Workplace, "the web-log report runs from any folder", "[examples]") {
  const Outcome outcome = run(fmt::format("trotter '{}/scripts/examples/weblogs.pig'", TROTTER_SOURCE));

  CHECK_THAT(outcome.errors, ContainsSubstring("read 300 rows") && !ContainsSubstring("warning"));
  // Counted with grep and awk.
  CHECK_THAT(outcome.output, ContainsSubstring("(2024-03-04,140,54,16,"));
  CHECK_THAT(outcome.output, ContainsSubstring("(/catalogue/coffee,9)"));
}

TEST_CASE_METHOD(Workplace, "the web-log warehouse is loaded by HiveQL and shared with Pig", "[examples]") {
  const Outcome outcome = run(fmt::format("'{}/scripts/examples/warehouse/run' trotter ~/kept", TROTTER_SOURCE));

  INFO(outcome.errors);
  CHECK(outcome.code == 0);
  // Counted with awk.
  CHECK_THAT(outcome.output, ContainsSubstring("year=2024/month=2\nyear=2024/month=3\n"));
  CHECK_THAT(outcome.output, ContainsSubstring("2024\t3\t80\n"));
  CHECK_THAT(outcome.output, ContainsSubstring("/old/offers.aspx\t14\n"));
  CHECK_THAT(outcome.output, ContainsSubstring("visits\t132\t"));
  for (const int month : {2, 3}) {
    const std::string file = read(fmt::format("kept/warehouse/weblogs.db/hits/year=2024/month={}/000000_0", month));
    CHECK(file.starts_with("SEQ\6"));
    // After the class of values come the flags for compression and for blocks, and then the codec.
    CHECK(file.contains("io.Text\1\1'org.apache.hadoop.io.compress.GzipCodec"));
  }
}

}  // namespace trotter
