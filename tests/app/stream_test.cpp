#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "tests/app/workplace.hpp"

namespace trotter {
namespace {

TEST_CASE_METHOD(Workplace, "a command leaves no file behind, whether or not it succeeds", "[stream]") {
  const int status = GENERATE(0, 3);
  write("s.pig", fmt::format("b = STREAM (LOAD 'in') THROUGH `tee litter; exit {}`; STORE b INTO 'out';", status));

  const Outcome outcome = run("mkdir tmp; TMPDIR=tmp trotter s.pig; ls -A tmp");

  CHECK(outcome.output.empty());
  CHECK(has("out") == (status == 0));
  CHECK_FALSE(has("litter"));
}

TEST_CASE_METHOD(Workplace, "cancelling a script ends every process of its command", "[stream]") {
  // The command's last process holds the pipe open, so `cat` ends only when that process does.
  write("s.pig", "b = STREAM (LOAD 'in') THROUGH `cat | (echo started; sleep 600) > ~/pipe`; DUMP b;");

  const Outcome outcome =
      run("mkdir tmp; mkfifo pipe; TMPDIR=tmp trotter s.pig & (read line; kill $!; cat) < pipe; wait; ls -A tmp");

  CHECK(outcome.output.empty());
  CHECK(outcome.errors.contains("interrupted"));
}

}  // namespace
}  // namespace trotter
