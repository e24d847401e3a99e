#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <random>

#include "storage/catalog/commit.hpp"
#include "storage/catalog/table_write.hpp"
#include "storage/catalog/warehouse.hpp"
#include "storage/table/index.hpp"
#include "storage/table/index_file.hpp"
#include "storage/table/pruning.hpp"
#include "storage/table/table_loader.hpp"
#include "tests/app/workplace.hpp"
#include "tests/storage/scratch.hpp"
#include "udf/core/operations.hpp"
#include "udf/hive/operations.hpp"

using Catch::Matchers::ContainsSubstring;

namespace trotter {
namespace {

ExprPtr number(int32_t value) {
  return make_constant(Value::of(Kind::int32, value));
}

/// A table of one INT column with an index on it.
struct IndexedTable : Scratch {
  IndexedTable() {
    environment.warehouse = &warehouse;
    Commit commit{warehouse.catalog(), {table.name}, environment};
    commit.change(change::PutTable{table});
    commit.finish();
  }

  void rebuild() { tables::rebuild_index(table, table.indexes[0], {}, environment, cancelled); }

  std::unique_ptr<Source> plan_scan(const std::vector<ExprPtr>& conditions) {
    const auto loader = tables::make_table_loader(table, {}, environment);
    return loader->scan({.files = loader->choose_files(conditions).value(), .fields = {{0, Kind::int32}}});
  }

  std::vector<int32_t> read_all(Source& source) {
    struct Collector final : Consumer {
      void push(const Batch& batch) override { values.append_range(std::span{batch[0].values<int32_t>(), batch.rows}); }
      std::vector<int32_t> values;
    } collector;
    Execution execution{environment, cancelled};
    Worker worker{execution};
    source.prepare(execution);
    for (const auto reader = source.open(worker); reader->claim();) {
      reader->read(collector);
    }
    return collector.values;
  }

  /// All that a scan gives when it is told that `n comparison value`.
  std::vector<int32_t> scan(std::string_view comparison, const ExprPtr& value) {
    return read_all(
        *plan_scan({hive::make_comparison(comparison, make_column({ColumnId{0}, Kind::int32}), value, nullptr)}));
  }

  Warehouse warehouse{environment};
  Table table{.name = {"default", "t"},
              .storage = {.columns = {{"n", "int"}}, .location = path("t")},
              .indexes = {{.name = "by_n", .columns = {"n"}, .location = path("index")}}};
};

TEST_CASE_METHOD(IndexedTable, "an index lets a scan skip the blocks that hold no match", "[tables]") {
  constexpr int32_t first = 1'000'000;
  constexpr int32_t block_rows = tables::index_block_bytes / 8;
  std::string lines;
  for (int32_t n = first; n < first + 4 * block_rows; ++n) {
    lines += fmt::format("{}\n", n);
  }
  write("t/a", lines);
  CHECK(scan(op::equal, number(first)).size() == 4 * block_rows);
  rebuild();
  for (const int32_t n : {first, first + block_rows - 1, first + block_rows, first + 4 * block_rows - 1}) {
    const std::vector<int32_t> found = scan(op::equal, number(n));
    CHECK(found.size() == block_rows);
    CHECK(std::ranges::contains(found, n));
  }
  CHECK(scan(op::less, number(first)).empty());
  CHECK(scan(op::less_equal, number(first + block_rows)).size() == 2 * block_rows);
  CHECK(scan(op::greater, make_constant(Value::of(Kind::float64, first + 3.5 * block_rows))).size() == block_rows);
  CHECK(scan(op::not_equal, number(first)).size() == 4 * block_rows);
}

TEST_CASE_METHOD(IndexedTable, "an index that is stale or damaged is ignored", "[tables]") {
  const std::string file = write("t/a", "10\n20");
  rebuild();
  REQUIRE(scan(op::greater, number(20)).empty());

  SECTION("the file is changed in place, and its size and time are kept") {
    const int64_t modified = files.status(file).value().modified;
    std::FILE* stream = std::fopen(file.c_str(), "r+");
    REQUIRE((stream && std::fputs("99", stream) >= 0 && std::fclose(stream) == 0));
    files.set_modified(file, modified);
  }
  SECTION("the table reads it otherwise") {
    table.properties["serialization.null.format"] = "none";
  }
  SECTION("the index is cut short") {
    const std::string folder = "index/" + names("index");
    const std::string summary = folder + "/" + names(folder);
    write(summary, read(summary).substr(0, read(summary).size() - 1));
  }
  CHECK(scan(op::greater, number(20)).size() == 2);
}

TEST_CASE_METHOD(IndexedTable, "a scan reads the files that it listed, though an overwrite retires them", "[tables]") {
  write("t/000000_0", "1\n2\n");
  const auto source = plan_scan({});
  warehouse.start_statement();
  TableWrite overwrite{table, WriteMode::overwrite, environment};
  const auto file = overwrite.create({}, "000000_0");
  file->append("345\n678\n");
  file->close();
  overwrite.commit();
  CHECK(read_all(*source) == std::vector{1, 2});
}

TEST_CASE("equalities on partition keys go to the catalog, under the casts that lose nothing", "[tables]") {
  const Table table{.partition_keys = {{"day", "string"}, {"n", "int"}}};
  const ExprPtr day = make_column({ColumnId{0}, Kind::string});
  const ExprPtr n = make_column({ColumnId{1}, Kind::int32});
  const auto looked_up = [&](const ExprPtr& left, const ExprPtr& right) {
    const ExprPtr condition = hive::make_comparison(op::equal, left, right, nullptr);
    const PartitionFilter filter = tables::partition_filter(table, {&condition, 1});
    return filter.empty() ? "nothing" : fmt::format("{}={}", filter[0].key, filter[0].values.at(0));
  };
  CHECK(looked_up(number(7), n) == "1=7");
  CHECK(looked_up(n, make_constant(Value::text("07"))) == "1=7");
  CHECK(looked_up(day, make_constant(Value::text("x"))) == "0=x");
  CHECK(looked_up(day, number(7)) == "0=7.0");
  CHECK(looked_up(hive::make_cast(n, Type::of(Meaning::int8), nullptr), number(7)) == "nothing");
  CHECK(looked_up(hive::make_cast(day, Kind::int32, nullptr), number(7)) == "nothing");
}

TEST_CASE_METHOD(Workplace, "hundreds of partitions are written with few descriptors, each in order", "[tables]") {
  std::string lines;
  for (int n = 0; n < 120'000; ++n) {
    lines += fmt::format("{}\n", n);
  }
  write("numbers", lines);
  write("s.hql", R"(
    CREATE TABLE numbers (n INT);
    LOAD DATA LOCAL INPATH 'numbers' INTO TABLE numbers;
    CREATE TABLE t (n INT, padding STRING) PARTITIONED BY (p INT) TBLPROPERTIES ('skip.header.line.count'='1');
    SET hive.exec.dynamic.partition.mode=nonstrict;
    SET hive.exec.compress.output=true;
    SET mapred.output.compression.codec=org.apache.hadoop.io.compress.SnappyCodec;
    INSERT INTO t PARTITION (p) SELECT n, space(400), n % 300 FROM numbers;
    SELECT count(*), count(DISTINCT INPUT__FILE__NAME), sum(n), sum(if(n % 300 = p, 0, 1)) FROM t;
    SELECT n FROM t WHERE p = 299 AND n % 60000 < 600;)");
  CHECK(run("ulimit -n 64; trotter hive -S -f s.hql").output == "120000\t300\t7199940000\t0\n299\n599\n60299\n60599\n");
}

TEST_CASE_METHOD(Workplace, "a value that a table cannot hold publishes nothing, and the error has the fix",
                 "[tables]") {
  REQUIRE(run(R"sh(trotter hive -e "CREATE TABLE t (s STRING); INSERT INTO t VALUES ('old')")sh").code == 0);
  const Outcome refused = run(R"sh(trotter hive -e "INSERT OVERWRITE TABLE t VALUES ('fine'), ('a\nb')")sh");
  CHECK(refused.code != 0);
  CHECK_THAT(refused.errors, ContainsSubstring("column 's' holds a line break") && ContainsSubstring("ESCAPED BY"));
  CHECK(run("ls -A home/warehouse/t; cat home/warehouse/t/*").output == "000000_0\nold\n");
}

TEST_CASE_METHOD(Workplace, "any text reads back from the SerDes that escape, however files are split", "[tables]") {
  const std::string format = GENERATE(
      R"(DELIMITED FIELDS TERMINATED BY ',' ESCAPED BY '\\')", R"(SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde')",
      R"(SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde' WITH SERDEPROPERTIES ('escapeChar'='\\'))",
      R"(SERDE 'org.apache.hive.hcatalog.data.JsonSerDe')");
  CAPTURE(format);
  constexpr std::string_view pieces[] = {"2C", "22", "5C", "0A", "0D", "20", "4E", "6E", "01", "02", "C3A9", "61"};
  std::mt19937 random{7};  // NOLINT: the test must repeat.
  std::string lines;
  for (int field = 0; field < 3000; ++field) {
    for (size_t left = random() % 5; left > 0; --left) {
      lines += pieces[random() % std::size(pieces)];
    }
    lines += field % 3 == 2 ? '\n' : '\t';
  }
  write("digits", lines);
  write("s.hql", fmt::format(R"(
    CREATE TABLE digits (a STRING, b STRING, c STRING) ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t';
    LOAD DATA LOCAL INPATH 'digits' INTO TABLE digits;
    CREATE TABLE t (a STRING, b STRING, c STRING) ROW FORMAT {} TBLPROPERTIES ('skip.header.line.count'='3', 'skip.footer.line.count'='2');
    INSERT INTO t SELECT cast(unhex(a) AS STRING), cast(unhex(b) AS STRING), cast(unhex(c) AS STRING) FROM digits;
    SELECT hex(a), hex(b), hex(c) FROM t;
    SET trotter.morsel.bytes=7;
    SELECT hex(a), hex(b), hex(c) FROM t;)",
                             format));
  CHECK(run("trotter hive -S -f s.hql").output == lines + lines);
}

}  // namespace
}  // namespace trotter
