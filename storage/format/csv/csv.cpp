#include "storage/format/csv/csv.hpp"

#include "runtime/error.hpp"
#include "storage/format/pig_storage/pig_storage.hpp"

namespace trotter {
namespace {

constexpr std::string_view excel_usage = "CSVExcelStorage([delimiter [, multiline [, line_ends [, header]]]])";
constexpr std::string_view loader_usage = "CSVLoader()";

CsvSyntax excel_syntax(const std::vector<std::string>& options) {
  expect_options(options, 0, 4, excel_usage);
  const char delimiter = options.empty() ? ',' : parse_delimiter(options[0]);
  if (delimiter == '"') {
    fail("the delimiter of CSVExcelStorage cannot be a double quote");
  }
  const bool multiline = choose_option(options, 1, {"NO_MULTILINE", "YES_MULTILINE"}) == 1;
  const size_t line_ends = choose_option(options, 2, {"NOCHANGE", "UNIX", "WINDOWS"});
  const size_t header = choose_option(
      options, 3, {"DEFAULT", "SKIP_INPUT_HEADER", "WRITE_OUTPUT_HEADER", "READ_INPUT_HEADER", "SKIP_OUTPUT_HEADER"});
  return {.delimiter = delimiter,
          .multiline = multiline,
          .line_ends = static_cast<CsvSyntax::LineEnds>(line_ends),
          .skips_header = header == 1,
          .writes_header = header == 2};
}

}  // namespace

FormatEntry csv_excel_storage_format() {
  return {.names = {"org.apache.pig.piggybank.storage.CSVExcelStorage"},
          .usage = excel_usage,
          .summary =
              "CSV as spreadsheets write it. An empty field loads as empty text, not null. With `YES_MULTILINE`, "
              "quotes keep a line break in its value; the default is `NO_MULTILINE`. Lines are written as `UNIX`, "
              "`WINDOWS` or `NOCHANGE` says. `SKIP_INPUT_HEADER` drops each file's first line and any that repeats "
              "it, and `WRITE_OUTPUT_HEADER` starts each file with the fields' names.",
          .make_loader = [](const auto& options, const auto& /*locations*/,
                            const Environment& /*environment*/) { return make_csv_loader(excel_syntax(options)); },
          .make_storer =
              [](const auto& options, const Environment& environment) {
                return make_file_storer(std::bind_front(describe_csv_files, excel_syntax(options)), Content::text,
                                        environment);
              }};
}

FormatEntry csv_loader_format() {
  return {.names = {"org.apache.pig.piggybank.storage.CSVLoader"},
          .usage = loader_usage,
          .summary =
              "CSV with commas and quotes, one row a line. An empty field is empty text, or null if it ends the line.",
          .make_loader = [](const auto& options, const auto& /*locations*/, const Environment& /*environment*/) {
            expect_options(options, 0, 0, loader_usage);
            return make_csv_loader({.as_csv_loader = true});
          }};
}

}  // namespace trotter
