#include <algorithm>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <random>

#include "runtime/time/java_clock.hpp"
#include "storage/avro/binary.hpp"
#include "tests/app/workplace.hpp"

namespace trotter {
namespace {

using Catch::Matchers::ContainsSubstring;
using namespace std::string_literals;

struct Storage {
  std::string_view clause;
  std::string_view type;
  /// Empty for none.
  std::string_view codec;

  [[nodiscard]] std::string settings() const {
    return fmt::format(
        "SET hive.exec.compress.output={0}; SET mapred.output.compression.type={1};"
        "SET mapred.output.compression.codec={2}; SET avro.output.codec={2};",
        !codec.empty(), type, codec);
  }
};

constexpr std::string_view text_rc =
    "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.columnar.ColumnarSerDe' STORED AS RCFILE";

auto every_storage() {
  return Catch::Generators::values<Storage>({{"STORED AS SEQUENCEFILE", "NONE", ""},
                                             {"STORED AS SEQUENCEFILE", "RECORD", "deflate"},
                                             {"STORED AS SEQUENCEFILE", "BLOCK", "gzip"},
                                             {"STORED AS SEQUENCEFILE", "BLOCK", "snappy"},
                                             {"STORED AS RCFILE", "NONE", ""},
                                             {"STORED AS RCFILE", "BLOCK", "zstd"},
                                             {text_rc, "BLOCK", "lz4"},
                                             {"STORED AS AVRO", "NONE", ""},
                                             {"STORED AS AVRO", "NONE", "deflate"},
                                             {"STORED AS AVRO", "NONE", "xz"},
                                             {"STORED AS AVRO", "NONE", "snappy"}});
}

struct Tables : Workplace {
  Outcome hive(std::string_view script, std::string_view variables = "") {
    const std::string name = fmt::format("s{}.hql", ++scripts);
    write(name, script);
    return run(fmt::format("{} trotter hive -S -f {}", variables, name));
  }

  /// Makes the table `t`, and returns its rows as a query prints them.
  std::string fill(const Storage& storage, int rows) {
    std::string lines;
    for (int n = 0; n < rows; ++n) {
      lines += fmt::format("{0}\t{1}\t[{0},null]\n", n, n % 5 == 0 ? "NULL" : std::string(n % 7, 'x'));
    }
    write("rows", lines);
    const Outcome outcome = hive(fmt::format(
        "CREATE TABLE lines (n INT, s STRING) ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\t' NULL DEFINED AS 'NULL';"
        "LOAD DATA LOCAL INPATH 'rows' INTO TABLE lines; {}"
        "CREATE TABLE t (n INT, s STRING, a ARRAY<INT>) {} LOCATION '${{env:HOME}}/t';"
        "INSERT INTO t SELECT n, s, array(n, NULL) FROM lines;",
        storage.settings(), storage.clause));
    INFO(outcome.errors);
    REQUIRE(outcome.code == 0);
    return lines;
  }

  Outcome query_with_file(std::string_view bytes) {
    const std::string name = fmt::format("version{}", ++scripts);
    write(name, bytes);
    return run(fmt::format("mv {} t/000000_0 && exec trotter hive -S -e 'SELECT * FROM t'", name));
  }

  int scripts = 0;
};

TEST_CASE_METHOD(Tables, "each row of a file with syncs is read once, wherever morsels end", "[sequence]") {
  const Storage storage = GENERATE(every_storage());
  CAPTURE(storage.clause, storage.type, storage.codec);
  const std::string rows = fill(storage, 9000);
  for (const int morsel_bytes : {7, 1000, 40'000, 1 << 20}) {
    CAPTURE(morsel_bytes);
    const bool same = hive(fmt::format("SET trotter.morsel.bytes={}; SELECT * FROM t;", morsel_bytes)).output == rows;
    CHECK(same);
  }
  CHECK(hive("SELECT count(*) FROM t;").output == "9000\n");
}

TEST_CASE_METHOD(Tables, "a damaged file with syncs is refused by name, or keeps its row count", "[sequence]") {
  const Storage storage = GENERATE(every_storage());
  CAPTURE(storage.clause, storage.type, storage.codec);
  constexpr int rows = 20;
  fill(storage, rows);
  const std::string whole = read("t/000000_0");
  for (const size_t size : {2UZ, 30UZ, whole.size() - 9, whole.size() - 1}) {
    CAPTURE(size);
    const Outcome outcome = query_with_file(whole.substr(0, size));
    CHECK_THAT(outcome.errors, ContainsSubstring("000000_0") && ContainsSubstring("cut short"));
  }
  CHECK_THAT(query_with_file("PAR1 and more").errors, ContainsSubstring("another format"));
  std::mt19937 random{5};
  for (int round = 0; round < 25; ++round) {
    std::string bytes = whole;
    const size_t at = random() % bytes.size();
    bytes[at] = static_cast<char>(round % 2 == 0 ? random() : "\x7F\x80\xFF\x8C"[random() % 4]);
    const Outcome outcome = query_with_file(bytes);
    CAPTURE(at, outcome.errors);
    if (outcome.code == 0) {
      CHECK(std::ranges::count(outcome.output, '\n') >= rows);
    } else {
      CHECK_THAT(outcome.errors, ContainsSubstring("cannot read") && ContainsSubstring("000000_0"));
    }
  }
}

TEST_CASE_METHOD(Tables, "thousands of dynamic partitions of files with syncs need few descriptors", "[sequence]") {
  const Storage storage =
      GENERATE(Storage{"STORED AS SEQUENCEFILE", "BLOCK", "gzip"}, Storage{"STORED AS RCFILE", "NONE", ""},
               Storage{"STORED AS AVRO", "NONE", "snappy"});
  CAPTURE(storage.clause);
  fill(storage, 6000);
  const Outcome outcome = hive(fmt::format("{} SET trotter.memory=64m; SET hive.exec.dynamic.partition.mode=nonstrict;"
                                           "CREATE TABLE p (n INT) PARTITIONED BY (k INT) {};"
                                           "INSERT INTO p PARTITION (k) SELECT n, n % 2000 FROM t;"
                                           "SELECT count(*), count(DISTINCT k) FROM p WHERE n % 2000 = k;",
                                           storage.settings(), storage.clause),
                               "ulimit -n 256;");
  INFO(outcome.errors);
  CHECK(outcome.output == "6000\t2000\n");
}

TEST_CASE_METHOD(Tables, "an Avro file's timestamps are read in its writer's zone and calendar", "[avro]") {
  const std::string times = "2024-07-01 12:00:00.5\n1500-03-01 00:00:00\n";
  REQUIRE(hive("CREATE TABLE t (ts TIMESTAMP) STORED AS AVRO LOCATION '${env:HOME}/t';"
               "INSERT INTO t VALUES ('2024-07-01 12:00:00.5'), ('1500-03-01 00:00:00');",
               "TZ=America/New_York")
              .code == 0);
  CHECK(hive("SELECT * FROM t;", "TZ=Asia/Tokyo").output == times);

  const auto change = [&](std::string_view from, std::string_view to) {
    std::string bytes = read("t/000000_0");
    query_with_file(bytes.replace(bytes.find(from), from.size(), to));
  };
  change("writer.time.zone", "an.unknown.entry");
  CHECK(hive("SELECT * FROM t;", "TZ=America/New_York").output == times);
  CHECK(hive("SELECT * FROM t;", "TZ=UTC").output == "2024-07-01 16:00:00.5\n1500-03-01 05:00:00\n");
  change("\nfalse", "\btrue");
  CHECK(hive("SELECT * FROM t;", "TZ=UTC").output == "2024-07-01 16:00:00.5\n1500-03-11 05:00:00\n");
}

TEST_CASE("Avro's numbers come back at every length", "[avro]") {
  for (int shift = 0; shift < 64; ++shift) {
    for (const int64_t number : {INT64_MAX >> shift, INT64_MIN >> shift, (INT64_MAX >> shift) / 3}) {
      ByteBuffer stored;
      avro::append_long(number, stored);
      avro::Cursor bytes{stored.view()};
      CHECK(avro::take_long(bytes) == number);
      CHECK(bytes.empty());
    }
  }
}

TEST_CASE_METHOD(Tables, "a binary RCFile holds timestamps as instants in the local zone", "[sequence]") {
  REQUIRE(hive("CREATE TABLE t (ts TIMESTAMP) STORED AS RCFILE;"
               "INSERT INTO t VALUES ('2024-07-01 12:00:00.5'), ('1500-03-01 00:00:00');",
               "TZ=America/New_York")
              .code == 0);
  CHECK(hive("SELECT * FROM t;", "TZ=America/New_York").output == "2024-07-01 12:00:00.5\n1500-03-01 00:00:00\n");
  CHECK(hive("SELECT * FROM t;", "TZ=UTC").output == "2024-07-01 16:00:00.5\n1500-03-01 05:00:00\n");
}

TEST_CASE("Java's days are Julian until October 1582", "[sequence]") {
  CHECK(days_to_java(days_from_civil({1582, 10, 4})) == days_from_civil({1582, 10, 14}));
  CHECK(days_to_java(days_from_civil({1, 1, 1})) == -719'164);
  for (int64_t day = days_from_civil({-5, 1, 1}); day < days_from_civil({1582, 10, 5}); day += 13) {
    if (days_from_java(days_to_java(day)) != day) {
      FAIL("day " << day << " does not come back");
    }
  }
}

/// One plain record, of classes in org.apache.hadoop.io.
std::string one_record(const std::string& key_class, const std::string& key, const std::string& value_class,
                       const std::string& value) {
  const auto text = [](const std::string& name) {
    return static_cast<char>(name.size() + 21) + "org.apache.hadoop.io."s + name;
  };
  const auto size = [](size_t bytes) { return "\0\0\0"s + static_cast<char>(bytes); };
  return "SEQ\6" + text(key_class) + text(value_class) + "\0\0"s + size(0) + std::string(16, 'm') +
         size(key.size() + value.size()) + size(key.size()) + key + value;
}

TEST_CASE_METHOD(Workplace, "SequenceFileLoader gives each standard Writable its Pig type", "[sequence]") {
  write("s1", one_record("IntWritable", "\xFF\xFF\xFF\xFE", "Text", "\3h\xC3\xA9"));
  write("s2", one_record("LongWritable", "\0\0\0\1\0\0\0\0"s, "BytesWritable", "\0\0\0\2ab"s));
  write("s3", one_record("FloatWritable", "\x3F\xC0\0\0"s, "DoubleWritable", "\xC0\x04\0\0\0\0\0\0"s));
  write("s4", one_record("BooleanWritable", "\1", "ByteWritable", "\x80"));
  write("s5", one_record("NullWritable", "", "VLongWritable", "\x8E\x01\x2C"));
  write("other", one_record("Text", "\1k", "MapWritable", "\0\0\0\0\0"s));
  const auto dump = [&](std::string_view files, std::string_view rest) {
    return run_script(fmt::format(
        "b = LOAD '{}' USING org.apache.pig.piggybank.storage.SequenceFileLoader() {}; DUMP c;", files, rest));
  };
  CHECK(dump("s[1-5]", "; c = FOREACH b GENERATE *").output ==
        "(-2,hé)\n(4294967296,ab)\n(1.5,-2.5)\n(true,-128)\n(,300)\n");
  CHECK(dump("s1", "AS (k:long, v:chararray); c = FOREACH b GENERATE k * 2, SIZE(v)").output == "(-4,2)\n");
  CHECK(dump("other", "; c = FOREACH b GENERATE $0").output == "(k)\n");
  CHECK_THAT(dump("other", "; c = FOREACH b GENERATE $1").errors, ContainsSubstring("MapWritable"));
}

}  // namespace
}  // namespace trotter
