#include "runtime/text/regex.hpp"
#include "runtime/text/stray_bytes.hpp"
#include "storage/format/piggybank/piggybank.hpp"
#include "storage/format/rows/parts.hpp"
#include "storage/format/rows/reading.hpp"
#include "storage/scan/input_watch.hpp"

namespace trotter {
namespace {

class RegexParser final : public LineBatchParser {
 public:
  /// With `expects_all`, a line that does not match is a fault.
  RegexParser(std::vector<ScanField> fields, Worker& worker, Regex regex, bool expects_all)
      : LineBatchParser{std::move(fields), worker}, regex_{std::move(regex)}, expects_all_{expects_all} {}

 private:
  Batch decode(const Vector& lines, const LineChunk& /*chunk*/, Arena& arena) override {
    RowCollector rows{fields_, Kind::bytes, lines.size, arena};
    const size_t groups = regex_.group_count();
    for (const std::string_view line : std::span{lines.values<std::string_view>(), lines.size}) {
      if (regex_.match(lines.ascii ? line : read_utf8(line, arena))) {
        for (size_t group = 1; group <= groups; ++group) {
          rows.add(regex_.group(group));
        }
        rows.end_row();
      } else if (expects_all_) {
        note_bad_line({"is not in the loader's log format", "skipped"}, line);
      }
    }
    return rows.finish();
  }

  Regex regex_;
  bool expects_all_;
};

/// `ending` is the pattern for what follows the time.
FormatEntry log_format(FormatEntry entry, std::string_view ending) {
  entry.make_loader = [usage = entry.usage, ending](const auto& options, const auto& /*locations*/,
                                                    const Environment& /*environment*/) {
    expect_options(options, 0, 0, usage);
    const Regex regex{fmt::format(R"(^{0}{0}{0}.(\S+\s+\S+).\s+{1}$)", R"((\S+)\s+)", ending)};
    return make_file_loader({.make_parser = parsers<RegexParser>(regex, true)});
  };
  return entry;
}

}  // namespace

FormatEntry regex_loader_format() {
  static constexpr std::string_view usage = "MyRegExLoader(pattern)";
  return {.names = {"org.apache.pig.piggybank.storage.MyRegExLoader"},
          .usage = usage,
          .summary = "A row for each line in which the pattern is found, with a field for each of its groups.",
          .make_loader = [](const auto& options, const auto& /*locations*/, const Environment& /*environment*/) {
            expect_options(options, 1, 1, usage);
            // As in piggybank, two backslashes count as one.
            std::string pattern = options[0];
            for (size_t at = 0; (at = pattern.find("\\\\", at)) != std::string::npos; ++at) {
              pattern.erase(at, 1);
            }
            return make_file_loader({.make_parser = parsers<RegexParser>(Regex{pattern}, false)});
          }};
}

FormatEntry common_log_loader_format() {
  return log_format({.names = {"org.apache.pig.piggybank.storage.apachelog.CommonLogLoader"},
                     .usage = "CommonLogLoader()",
                     .summary = "A web server's common log, as address, log name, user, time, method, URI, protocol, "
                                "status and bytes. Other lines are skipped."},
                    R"(.(\S+)\s+(\S+)\s+(\S+.\S+).\s+(\S+)\s+(\S+))");
}

FormatEntry combined_log_loader_format() {
  return log_format({.names = {"org.apache.pig.piggybank.storage.apachelog.CombinedLogLoader"},
                     .usage = "CombinedLogLoader()",
                     .summary = "A web server's combined log: the fields of CommonLogLoader, then the referrer and the "
                                "user agent. Other lines are skipped."},
                    R"re("(\S+)\s+(.+?)\s+(HTTP[^"]+)"\s+(\S+)\s+(\S+)\s+"([^"]*)"\s+"(.*)")re");
}

}  // namespace trotter
