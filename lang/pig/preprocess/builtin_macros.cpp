#include "lang/pig/preprocess/builtin_macros.hpp"

#include <algorithm>

namespace trotter::pig {
namespace {

struct MacroFile {
  std::string_view path;
  std::string_view text;
};

// Callers may name the fields of a result, so those names are DataFu's.
constexpr MacroFile files[] = {
    {"datafu/count_macros.pig", R"(
DEFINE count_all_non_distinct(rows) RETURNS total {
  $total = FOREACH (GROUP $rows ALL) GENERATE COUNT($1);
};
DEFINE count_distinct_keys(rows, key) RETURNS total {
  seen = DISTINCT (FOREACH $rows GENERATE $key);
  $total = count_all_non_distinct(seen);
};)"},

    {"datafu/dedup.pig", R"(
DEFINE dedup(rows, keys, age) RETURNS newest {
  dated = FOREACH $rows GENERATE *, $age AS dedup_age, TOTUPLE(*) AS dedup_row;
  chosen = FOREACH (GROUP dated BY $keys) {
    newest_first = ORDER dated BY dedup_age DESC;
    first = LIMIT newest_first 1;
    GENERATE FLATTEN(first.dedup_row);
  };
  $newest = FOREACH chosen GENERATE FLATTEN($0);
};)"},

    {"datafu/diff_macros.pig", R"(
DEFINE diff_macro(before, after, key, ignored) RETURNS changes {
  old = FOREACH $before GENERATE TOTUPLE(*) AS original, $key AS diff_key;
  new = FOREACH $after GENERATE TOTUPLE(*) AS original, $key AS diff_key;
  pairs = JOIN old BY diff_key FULL OUTER, new BY diff_key;
  compared = FOREACH pairs GENERATE datafu.pig.util.TupleDiff($0, $2, '$ignored') AS tupleDiff, $0, $2;
  $changes = FILTER compared BY $0 IS NOT NULL;
};)"},

    {"datafu/left_outer_join.pig", R"(
DEFINE left_outer_join(kept, kept_key, second, second_key, third, third_key) RETURNS result {
  $result = FOREACH (COGROUP $kept BY $kept_key, $second BY $second_key, $third BY $third_key)
      GENERATE FLATTEN($1), FLATTEN(datafu.pig.bags.EmptyBagToNullFields($2)),
               FLATTEN(datafu.pig.bags.EmptyBagToNullFields($3));
};)"},

    {"datafu/sample_by_keys.pig", R"(
DEFINE sample_by_keys(rows, wanted, row_key, wanted_key) RETURNS result {
  keyed = FOREACH $rows GENERATE TOTUPLE(*) AS original, $row_key AS sample_key;
  unique_keys = DISTINCT (FOREACH $wanted GENERATE $wanted_key);
  matched = FOREACH (JOIN keyed BY sample_key, unique_keys BY $0) GENERATE FLATTEN(original);
  $result = ORDER matched BY $row_key PARALLEL 1;
};)"},
};

}  // namespace

std::optional<std::string_view> builtin_macro_file(std::string_view path) {
  const auto* file = std::ranges::find(files, path, &MacroFile::path);
  return file == std::end(files) ? std::nullopt : std::optional{file->text};
}

}  // namespace trotter::pig
