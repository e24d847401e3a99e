#include <algorithm>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <random>

#include "tests/app/workplace.hpp"

namespace trotter {
namespace {

using Catch::Matchers::ContainsSubstring;

constexpr std::string_view piggybank = "-Dudf.import.list=org.apache.pig.piggybank.storage";

std::string from_hex(std::string_view digits) {
  std::string bytes;
  for (const std::string_view word : split_words(digits, ' ')) {
    for (size_t at = 0; at < word.size(); at += 2) {
      bytes += static_cast<char>(std::stoi(std::string{word.substr(at, 2)}, nullptr, 16));
    }
  }
  return bytes;
}

TEST_CASE_METHOD(Workplace, "CSV values come back as they were, wherever chunks end", "[formats]") {
  const auto [ending, line_ends] = GENERATE(std::pair{"\n", "UNIX"}, std::pair{"\r\n", "WINDOWS"});
  const int morsel_bytes = GENERATE(1, 100, 65536);
  CAPTURE(line_ends, morsel_bytes);
  std::mt19937 random{7};
  std::string csv;
  for (int field = 1; field <= 900; ++field) {
    std::string value;
    for (size_t size = random() % (random() % 8 == 0 ? 150 : 6); size > 0; --size) {
      const char* const pieces[] = {",", "\"\"", ending, " ", "é"};
      value += random() % 4 == 0 ? pieces[random() % std::size(pieces)] : "a";
    }
    csv += value.find_first_of(",\"\n") == std::string::npos ? value : '"' + value + '"';
    csv += field % 3 == 0 ? ending : ",";
  }
  write("in.csv", csv);
  const Outcome outcome =
      run_script(fmt::format("DEFINE Csv CSVExcelStorage(',', 'YES_MULTILINE', '{}');"
                             "b = LOAD 'in.csv' USING Csv AS (x, y, z); STORE b INTO 'out' USING Csv;",
                             line_ends),
                 fmt::format("{} -Dtrotter.morsel.bytes={}", piggybank, morsel_bytes));
  REQUIRE(outcome.code == 0);
  CHECK(read("out/part-m-00000") == csv);
}

TEST_CASE_METHOD(Workplace, "JSON fields are the same whether or not a nested one is read too", "[formats]") {
  const std::vector<std::string> keys{"a", "b", "c", "other", "\\u0061"};
  const std::vector<std::string> values{"1",
                                        "-2.50",
                                        "true",
                                        "null",
                                        R"("")",
                                        R"("x, }")",
                                        R"("q\"\\")",
                                        R"("\u00e9")",
                                        "[]",
                                        R"({"a":["]\"",{}]})",
                                        '"' + std::string(70, 'y') + '"'};
  std::mt19937 random{11};
  const auto space = [&] { return random() % 9 == 0 ? " " : ""; };
  std::string lines;
  for (int line = 0; line < 2000; ++line) {
    lines += '{';
    for (size_t left = random() % 6; left > 0; --left) {
      const std::string& key = keys[random() % keys.size()];
      lines += fmt::format("{0}\"{1}\"{2}:{0}{3}{0}{4}", space(), key, space(), values[random() % values.size()],
                           left > 1 ? "," : "");
    }
    lines += "}\n";
  }
  write("in.json", lines);
  const std::string load = "b = LOAD 'in.json' USING JsonLoader('a:chararray, b, c:chararray, m:map[]');";
  const Outcome flat = run_script(load + "c = FOREACH b GENERATE a, c, SIZE(a); DUMP c;");
  const Outcome nested =
      run_script(load + "c = FOREACH (FILTER b BY m IS NULL OR SIZE(m) >= 0) GENERATE a, c, SIZE(a); DUMP c;");
  CHECK(std::ranges::count(flat.output, '\n') == 2000);
  CHECK(flat.output == nested.output);
}

TEST_CASE_METHOD(Workplace, "each damaged line of JSON still gives one row", "[formats]") {
  constexpr std::string_view marks = "{}[]\",:\\ 1\xE9";
  std::mt19937 random{3};
  std::string lines;
  for (int count = 0; count < 20000; ++count) {
    std::string line = R"({"id":1,"t":{"x":"a\"b"},"b":[{"n":1},[2],3],"m":{"k":{"z":"v"}},"s":"x"})";
    for (int edits = 0; edits < 3; ++edits) {
      const size_t at = random() % line.size();
      random() % 2 == 0 ? line.erase(at, 1) : line.insert(at, 1, marks[random() % marks.size()]);
    }
    lines += line + '\n';
  }
  write("in.json", lines);
  const std::string fields = GENERATE("*", "id, s");
  const Outcome outcome =
      run_script(fmt::format("SET trotter.encoding.errors replace;\n"
                             "b = LOAD 'in.json' USING JsonLoader('id:int, t:(x), b:{{(n:int)}}, m:map[map[]], s');"
                             "c = FOREACH b GENERATE {}; STORE c INTO 'out' USING JsonStorage();",
                             fields));
  REQUIRE(outcome.code == 0);
  CHECK(std::ranges::count(read("out/part-m-00000"), '\n') == 20000);
}

TEST_CASE_METHOD(Workplace, "BinStorage reads and writes Pig's bytes", "[formats]") {
  // The int is the mark that starts a record, and the type of a tuple.
  const std::string record = from_hex(
      "010203 6e0000000a 0a0102036e 0fffffffffffffffff 193ff8000000000000 3700026869 01 0501 4100000002ff7f"
      " 1e00000000000003e8003c 780000000000000001 6e00000001 320000000178 6400000001 3700016b 0a00000007");
  write("in.bin", record + record);
  const std::string printed = "(16909166,-1,1.5,hi,,true,-129,1970-01-01T01:00:01.000+01:00,{(x)},[k#7])\n";
  const Outcome outcome =
      run_script("b = LOAD 'in.bin' USING BinStorage(); DUMP b; STORE b INTO 'out' USING BinStorage();",
                 "-Dtrotter.morsel.bytes=5");
  CHECK(outcome.output == printed + printed);
  CHECK(read("out/part-m-00000") == record + record);

  write("cut.bin", record + record.substr(0, 20));
  CHECK_THAT(run_script("b = LOAD 'cut.bin' USING BinStorage(); DUMP b;").errors,
             ContainsSubstring("cut short") && ContainsSubstring(fmt::format("byte {}", record.size())));
}

TEST_CASE_METHOD(Workplace, "IndexedStorage leaves the index that Pig reads", "[formats]") {
  write("keys", "1\n1\n5\n");
  REQUIRE(
      run_script("b = LOAD 'keys' AS (n:int); STORE b INTO 'out' USING IndexedStorage(',', '0');", piggybank).code ==
      0);
  CHECK(read("out/.part-m-00000.index") ==
        from_hex("00000001 00000000"
                 " 6e00000003 6e00000001 0a00000001 0f0000000000000002 0f0000000000000000"
                 " 6e00000003 6e00000001 0a00000005 0f0000000000000001 0f0000000000000004"
                 " 6e00000001 0a00000001 6e00000001 0a00000005 000000000000004a"));
}

TEST_CASE_METHOD(Workplace, "MultiStorage writes more files than it may have open", "[formats]") {
  std::string rows;
  for (int row = 0; row < 200; ++row) {
    rows += fmt::format("{}\n", row % 100);
  }
  write("keys", rows);
  write("s.pig", "a = LOAD 'keys'; STORE a INTO 'out' USING MultiStorage('out', '0');");
  REQUIRE(run(fmt::format("ulimit -n 32; trotter {} s.pig", piggybank)).code == 0);
  CHECK(read("out/99/99-0,000") == "99\n99\n");
}

TEST_CASE_METHOD(Workplace, "MultiStorage keeps a large file's rows in order, whoever compresses them", "[formats]") {
  std::string rows[2];
  std::string all;
  for (int row = 0; row < 500'000; ++row) {
    const std::string line = fmt::format("{}\t{}\n", row % 2, row * 7919L);
    rows[row % 2] += line;
    all += line;
  }
  write("keys", all);
  write("s.pig", R"(a = LOAD 'keys'; STORE a INTO 'out' USING MultiStorage('out', '0', 'gz');
                    b = LOAD 'out/1.gz'; STORE b INTO 'back';)");
  REQUIRE(run(fmt::format("trotter -Dtrotter.threads=4 {} s.pig", piggybank)).code == 0);
  CHECK((read("back/part-m-00000") == rows[1]));
}

TEST_CASE_METHOD(Workplace, "the first line that a loader cannot read is named in a warning", "[formats]") {
  const std::string loader =
      GENERATE("JsonLoader('a:int')", "com.twitter.elephantbird.pig.load.JsonLoader()", "CSVLoader()");
  write("bad", "{\"a\":1}\n\"open\n\"open\n");
  const Outcome outcome = run_script(fmt::format("b = LOAD 'bad' USING {}; DUMP b;", loader), piggybank);
  CHECK(outcome.code == 0);
  CHECK_THAT(outcome.errors, ContainsSubstring("bad:2") && !ContainsSubstring("bad:3"));
}

}  // namespace
}  // namespace trotter
