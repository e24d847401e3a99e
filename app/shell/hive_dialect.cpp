#include <algorithm>
#include <array>

#include "app/hive/ddl/statements.hpp"
#include "app/hive/session.hpp"
#include "app/reference.hpp"
#include "app/shell/completion.hpp"
#include "app/shell/dialects.hpp"
#include "lang/syntax/script_file.hpp"
#include "runtime/text/script_text.hpp"
#include "storage/catalog/warehouse.hpp"
#include "storage/fs/console.hpp"

namespace trotter::shell {
namespace {

using namespace script_text;

constexpr std::string_view opening_keywords =
    "ALTER ANALYZE CREATE DESCRIBE DROP EXPLAIN EXPORT FROM HELP ILLUSTRATE IMPORT INSERT LOAD MSCK SELECT SHOW "
    "TRUNCATE "
    "USE WITH";
constexpr std::string_view inner_keywords =
    "ALL AND ARRAY AS ASC AVRO BETWEEN BIGINT BINARY BOOLEAN BUCKETS BY CASCADE CASE CAST CHANGE CLUSTER CLUSTERED "
    "COLUMNS COMMENT CROSS CUBE CURRENT DATA DATABASE DATABASES DATE DECIMAL DELIMITED DESC DIRECTORY DISTINCT "
    "DISTRIBUTE "
    "DOUBLE ELSE END EXCEPT EXISTS EXTENDED EXTERNAL FALSE FIELDS FLOAT FOLLOWING FORMAT FORMATTED FROM FULL FUNCTION "
    "FUNCTIONS GROUP GROUPING HAVING IF IN INDEX INNER INPATH INSERT INT INTERSECT INTERVAL INTO IS JOIN LATERAL LEFT "
    "LIKE "
    "LIMIT LINES LOCAL LOCATION MACRO MAP NOT NULL ON OR ORC ORDER OUTER OVER OVERWRITE PARQUET PARTITION PARTITIONED "
    "PARTITIONS PRECEDING RANGE RCFILE REBUILD RENAME REPAIR RIGHT RLIKE ROLLUP ROW ROWS SELECT SEMI SEQUENCEFILE "
    "SERDE "
    "SERDEPROPERTIES SET SMALLINT SORT STORED STRING STRUCT TABLE TABLES TABLESAMPLE TBLPROPERTIES TEMPORARY "
    "TERMINATED "
    "TEXTFILE THEN TIMESTAMP TINYINT TRANSFORM TRUE UNBOUNDED UNION USING VALUES VARCHAR VIEW VIEWS WHEN WHERE WINDOW "
    "WITH";
constexpr std::array before_table{"desc", "describe", "exists",     "extended", "formatted", "from",
                                  "into", "join",     "partitions", "table",    "view"};
/// Before FROM is typed, the columns on offer are those of the database's first tables.
constexpr size_t most_tables_searched = 100;

constexpr std::string_view help_text = R"(A statement ends with a semicolon. Besides HiveQL, there are these commands:
  SET [KEY[=VALUE]];  RESET;      change or print settings and variables
  source FILE;                    run a script
  dfs -COMMAND ...;               work with files, as hadoop fs does
  !COMMAND                        run a program
  ADD, LIST or DELETE FILE ...;   manage the files that TRANSFORM's scripts see
  help [FUNCTION], quit
SHOW TABLES, SHOW FUNCTIONS and DESCRIBE TABLE_NAME say what there is.
)";

/// The words after `help`, if the entry is that command.
std::optional<std::vector<std::string_view>> help_topics(std::string_view entry) {
  const std::vector<std::string_view> words = words_in(entry);
  if (words.empty() || words.size() > 2 || to_lower(words[0]) != "help") {
    return std::nullopt;
  }
  return std::vector<std::string_view>{words.begin() + 1, words.end()};
}

std::vector<std::string> list_of(std::string_view keywords) {
  const std::vector<std::string_view> words = words_in(keywords);
  return {words.begin(), words.end()};
}

class HiveDialect final : public Dialect {
 public:
  HiveDialect(hive::Session& session, const Environment& environment)
      : session_{session}, environment_{environment}, warehouse_{*environment.warehouse} {}

  [[nodiscard]] std::string_view name() const override { return "hive"; }
  [[nodiscard]] std::string_view language() const override { return "HiveQL"; }

  [[nodiscard]] std::string prompt(bool continues) const override {
    const bool shows_database =
        to_lower(environment_.settings.text("hive.cli.print.current.db").value_or("")) == "true";
    const std::string label = shows_database ? fmt::format("hive ({})", warehouse_.current_database()) : "hive";
    return (continues ? std::string(label.size(), ' ') : label) + "> ";
  }

  // An entry is complete if one more word would be a statement by itself.
  [[nodiscard]] bool is_complete(std::string_view entry) const override {
    return help_topics(entry) || entry.starts_with('!') ||
           hive::split_script(decode_script({}, fmt::format("{}\nmore", entry))).back().text() == "more";
  }

  bool run(const MappedText& entry) override {
    if (const auto topics = help_topics(entry.text())) {
      write_output(topics->empty() ? std::string{help_text} : explain_hive_function(topics->front()));
    } else {
      session_.run(entry);
    }
    return !session_.has_quit();
  }

  [[nodiscard]] bool takes_path(std::string_view before) const override {
    using enum hive::Command;
    const auto [command, rest] = hive::read_command(last_statement(before));
    return command == source || command == dfs || command == shell || (command == add && !rest.empty());
  }

  [[nodiscard]] std::vector<Words> words_for(const Place& place) const override {
    const std::vector<std::string_view> earlier = words_in(last_statement(place.before));
    if (earlier.empty()) {
      Words openers{.keywords = list_of(opening_keywords)};
      openers.keywords.insert(openers.keywords.end(), hive::command_words().begin(), hive::command_words().end());
      return {openers};
    }
    const std::string previous = to_lower(earlier.back());
    const Words databases{.names = warehouse_.catalog().database_names()};
    if (previous == "use" || previous == "database") {
      return {databases};
    }
    if (place.before.ends_with('.') && std::ranges::contains(databases.names, previous)) {
      return {{.names = warehouse_.table_names(previous)}};
    }
    std::vector<std::string> functions = hive::ddl::function_names(environment_);
    std::erase_if(functions, [](const std::string& function) { return !is_letter(function[0]); });
    if (previous == "help") {
      return {{.names = functions}};
    }
    const Words tables{.names = warehouse_.table_names(warehouse_.current_database())};
    const Words keywords{.keywords = list_of(inner_keywords)};
    if (std::ranges::contains(before_table, previous)) {
      return {tables, databases, keywords};
    }
    const Words all{.names = tables.names, .keywords = keywords.keywords, .functions = std::move(functions)};
    const Words columns = columns_of(tables_in(place.entry));
    if (!columns.names.empty()) {
      return {columns, all};
    }
    return {all, columns_of(std::span{tables.names}.first(std::min(tables.names.size(), most_tables_searched)))};
  }

 private:
  /// Every word, and every `word.word`: any of them may name a table.
  static std::vector<std::string> tables_in(std::string_view entry) {
    std::vector<std::string> names;
    std::string_view previous;
    for (const std::string_view word : words_in(entry)) {
      const bool is_qualified = !previous.empty() && previous.end() + 1 == word.begin() && *previous.end() == '.';
      names.emplace_back(is_qualified ? previous.begin() : word.begin(), word.end());
      previous = word;
    }
    return names;
  }

  [[nodiscard]] Words columns_of(std::span<const std::string> tables) const {
    Words columns;
    for (const std::string& name : tables) {
      if (const std::optional<Table> table = warehouse_.find_table(warehouse_.qualify(name))) {
        for (const TableColumn& column : table->all_columns()) {
          columns.names.push_back(column.name);
        }
      }
    }
    return columns;
  }

  hive::Session& session_;
  const Environment& environment_;
  Warehouse& warehouse_;
};

}  // namespace

std::unique_ptr<Dialect> make_hive_dialect(hive::Session& session, const Environment& environment) {
  return std::make_unique<HiveDialect>(session, environment);
}

}  // namespace trotter::shell
