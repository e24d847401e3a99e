#include <unistd.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <csignal>
#include <cstdlib>

#include "app/properties.hpp"
#include "tests/app/workplace.hpp"

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::StartsWith;

namespace trotter {
namespace {

constexpr std::string_view failing_store = "b = FOREACH a GENERATE 1 % (n - n); STORE b INTO 'bad';\n";

TEST_CASE_METHOD(Workplace, "a script comes from a file, -e or standard input", "[program]") {
  write("s.pig", "a = LOAD 'in'; b = LIMIT a $N; DUMP b;");
  for (const std::string command :
       {"trotter -x tez -p N=1 s.pig", "trotter -f s.pig --param N=1 -useHCatalog -v -w -b -d WARN -4 x -t All -M -F",
        "trotter s.pig -Da=b -D c=d -param N=1", "trotter -p N=1 < s.pig", "trotter -p N=1 - < s.pig",
        "trotter -e \"$(cat s.pig)\" -p N=1", "cat s.pig | trotter -p N=1 /dev/stdin"}) {
    CAPTURE(command);
    const Outcome outcome = run(command);
    CHECK(outcome.output == "(1)\n");
    CHECK(outcome.errors.starts_with("read 2 rows (4 B) from in\n"));
    CHECK(outcome.code == 0);
  }
  CHECK(run("trotter -e fs -cat in").output == "1\n2\n");
  CHECK_THAT(run("trotter -help").output, ContainsSubstring("-m, -param_file FILE"));
  CHECK_THAT(run("trotter -version").output, StartsWith("trotter "));
}

TEST_CASE_METHOD(Workplace, "exit codes are Pig's", "[program]") {
  CHECK(run_script(failing_store).code == 2);
  write("other", "3\n");
  CHECK(run_script(fmt::format("{}c = LOAD 'other'; STORE c INTO 'good';", failing_store)).code == 3);
  CHECK(has("good/_SUCCESS"));
  CHECK_FALSE(has("bad"));
  CHECK(run_script("", "-x yarn").code == 4);
  CHECK(run_script("b = LIMIT a $N;").code == 5);
  CHECK(run_script("sh exit 1").code == 5);
  CHECK(run_script("rm absent").code == 5);
  CHECK(run_script("DUMP b;").code == 6);
  CHECK(run("trotter absent.pig").code == 6);
  CHECK(run("trotter -p").code == 7);
  const Outcome unknown = run("trotter -dry_run s.pig");
  CHECK(unknown.code == 7);
  CHECK(unknown.errors == "error: there is no flag '-dry_run'\nhint: did you mean '-dryrun'?\n");
}

TEST_CASE_METHOD(Workplace, "a failed STORE stops the script only when asked to", "[program]") {
  const std::string script = fmt::format("{}sh echo after", failing_store);
  CHECK(run_script(script).output == "after\n");
  for (const std::string_view flag : {"-stop_on_failure", "-no_multiquery"}) {
    const Outcome outcome = run_script(script, flag);
    CHECK(outcome.output.empty());
    CHECK(outcome.code == 6);
  }
}

TEST_CASE_METHOD(Workplace, "a mistake late in a script is found before earlier work starts", "[program]") {
  for (const std::string_view mistake :
       {"b = LIMIT a;", "ILLUSTRATE -dot a;", "mv in", "b = FOREACH a GENERATE Nil(n);"}) {
    CHECK(run_script(fmt::format("mkdir made\n{}", mistake)).code == 6);
  }
  CHECK(run_script("STORE a INTO 'made'; DUMP b;").code == 6);
  CHECK_FALSE(has("made"));
}

TEST_CASE_METHOD(Workplace, "-check binds a script and changes nothing", "[program]") {
  const Outcome sound = run_script("rm in\nsh touch made\nSTORE a INTO 'made'; DESCRIBE a; DUMP a;", "-check");
  CHECK(sound.code == 0);
  CHECK(sound.output.empty());
  CHECK(sound.errors == "s1.pig syntax OK\n");
  CHECK(has("in"));
  CHECK_FALSE(has("made"));
  CHECK_THAT(run_script("b = ORDER a BY m;", "-c").errors, StartsWith("s2.pig:2:16: error:"));
}

TEST_CASE_METHOD(Workplace, "-dryrun writes the script with its parameters and macros expanded", "[program]") {
  write("s.pig", "DEFINE m(r) RETURNS o { $o = LIMIT $r $N; };\nb = m(a); -- $N\nSTORE b INTO 'out$N';\n");
  CHECK(run("trotter -r -p N=1 s.pig && trotter -dryrun -p N=2 s.pig").code == 0);
  CHECK(read("s.pig.substituted") ==
        "DEFINE m(r) RETURNS o { $o = LIMIT $r $N; };\nb = m(a); -- $N\nSTORE b INTO 'out2';\n");
  CHECK(read("s.pig.expanded") == "b = LIMIT a 2;\nSTORE b INTO 'out2';\n");
  CHECK_FALSE(has("out2"));
}

TEST_CASE_METHOD(Workplace, "settings come from pig.properties, -D, -P and SET, weakest first", "[program]") {
  write("pig.properties", "w=conf\nx=conf\ny=conf\nz=conf\nfs.secret.key=abc\n");
  write("more", "y=file\nz=file\n");
  CHECK_THAT(run_script("SET z 'in script';\nset", "-Dx=flag -Dy=flag -P more").output,
             StartsWith("fs.secret.key=<hidden>\n") && ContainsSubstring("w=conf\nx=flag\ny=file\nz=in script\n"));
}

TEST_CASE("a properties file is read as Java reads it", "[program]") {
  Settings settings;
  parse_properties("# a\n ! b\nc : 1\nd\\ e 2=3\nf=4,\\\n   5\\t\ng\nh=\\\\\n", settings);
  CHECK(settings.all() == std::map<std::string, std::string, std::less<>>{
                              {"c", "1"}, {"d e", "2=3"}, {"f", "4,5\t"}, {"g", ""}, {"h", "\\"}});
}

TEST_CASE_METHOD(Workplace, ".pigbootup runs first, and shares its parameters", "[program]") {
  write(".pigbootup", "%default N 1\nsh echo booted");
  CHECK(run_script("b = LIMIT a $N; DUMP b;").output == "booted\n(1)\n");
}

TEST_CASE_METHOD(Workplace, "an error in an import or a nested script names both places", "[program]") {
  write("lib.pig", "\nb = ORDER a BY m;\n");
  for (const std::string_view statement : {"IMPORT 'lib.pig';", "run lib.pig"}) {
    const std::string errors = run_script(statement, "-l log").errors;
    CHECK_THAT(errors, StartsWith("lib.pig:2:16: error:") && ContainsSubstring(": note: reached from here"));
    CHECK(read("log").ends_with(errors));
  }
  write("loop.pig", "exec loop.pig");
  CHECK_THAT(run("trotter loop.pig").errors, ContainsSubstring("scripts run each other more than 32 deep"));
}

TEST_CASE_METHOD(Workplace, "a registered scripting language matters only when it is called", "[program]") {
  const std::string registers = "REGISTER 'udfs.py' USING jython AS udfs;\n";
  CHECK(run_script(registers + "DUMP a;").code == 0);
  CHECK_THAT(run_script(registers + "b = FOREACH a GENERATE udfs.f(n);").errors,
             ContainsSubstring("udfs.f") && ContainsSubstring("jython"));
}

TEST_CASE_METHOD(Workplace, "EXPLAIN, aliases and history report without running anything", "[program]") {
  write("other.pig", "a = LOAD '$FROM'; STORE a INTO 'never';");
  CHECK_THAT(run_script("EXPLAIN a;").output, ContainsSubstring("/in"));
  CHECK_THAT(run_script("explain -script other.pig -param FROM=elsewhere").output, ContainsSubstring("/elsewhere"));
  CHECK_FALSE(has("never"));
  CHECK(run_script("b = a;\naliases\nhistory").output ==
        "aliases: [a, b]\n1   a = LOAD 'in' AS (n:int);\n2   b = a;\n");
}

TEST_CASE_METHOD(Workplace, "links named hadoop, hdfs and pig stand for those programs", "[program]") {
  REQUIRE(run("for name in hadoop hdfs pig; do ln -s \"$(command -v trotter)\" $name; done").code == 0);
  CHECK(run("./hadoop fs -cat in; ./hdfs dfs -Da=b -cat in; trotter fs -cat in; ./pig -e cat in").output ==
        "1\n2\n1\n2\n1\n2\n1\n2\n");
  CHECK(run("./hadoop fs -test -e absent").code == 1);
  CHECK(run("./hadoop jar x.jar").code == 4);
}

TEST_CASE_METHOD(Workplace, "a signal ends the script, and the program dies of it", "[program]") {
  write("signal.sh", "kill -TERM $PPID");
  CHECK(run_script("sh . ./signal.sh\nSTORE a INTO 'out';").code == 128 + SIGTERM);
  CHECK_FALSE(has("out"));
}

TEST_CASE("a child process reads and writes pipes, and a missing program is an error", "[process]") {
  Process child{{.arguments = {"sh", "-c", "cat; echo $WORD >&2; exit 3"},
                 .environment = {{"WORD", "a b"}},
                 .input = {Redirect::To::pipe},
                 .output = {Redirect::To::pipe},
                 .errors = {Redirect::To::pipe}}};
  REQUIRE(write(child.input(), "row", 3) == 3);
  child.close_input();
  CHECK(read_to_end(child.output(), "output") == "row");
  CHECK(read_to_end(child.errors(), "errors") == "a b\n");
  CHECK(child.wait() == 3);
  CHECK_THROWS_WITH(Process{{.arguments = {"/no/such"}}}, "cannot run '/no/such': No such file or directory");
}

}  // namespace
}  // namespace trotter
