#include "storage/format/rows/record_delimiter.hpp"

#include <algorithm>

#include "runtime/error.hpp"
#include "runtime/text/script_text.hpp"
#include "storage/format/rows/reading.hpp"

namespace trotter {
namespace {

constexpr std::string_view setting = "textinputformat.record.delimiter";

struct RecordSyntax {
  std::string ending;
  std::optional<char> delimiter;
  std::function<std::string(const InputFile&)> tag;
};

class DelimitedRecordParser final : public RecordParser {
 public:
  DelimitedRecordParser(RecordSyntax syntax, std::vector<ScanField> fields, Worker& worker)
      : RecordParser{std::move(fields), Kind::bytes, worker}, syntax_{std::move(syntax)} {}

 private:
  void take_record(std::string_view& rest, const LineChunk& chunk, RowCollector& rows, Arena& arena) override {
    const std::string_view record = rest.substr(0, rest.find(syntax_.ending));
    rest.remove_prefix(std::min(record.size() + syntax_.ending.size(), rest.size()));
    if (syntax_.tag) {
      if (rows.size() == 0) {
        tag_ = arena.copy(syntax_.tag(chunk.file));
      }
      rows.add(tag_);
    }
    if (!syntax_.delimiter) {
      rows.add(record);
    }
    for (size_t start = 0, end = 0; syntax_.delimiter && start <= record.size(); start = end + 1) {
      end = std::min(record.find(*syntax_.delimiter, start), record.size());
      rows.add(end > start ? std::optional{record.substr(start, end - start)} : std::nullopt);
    }
    rows.end_row();
  }

  RecordSyntax syntax_;
  /// It lasts as long as the batch.
  std::string_view tag_;
};

/// It searches forwards, as an ending such as two line breaks can overlap itself.
size_t whole_records(std::string_view ending, std::string_view text) {
  size_t whole = 0;
  for (size_t at = text.find(ending); at != std::string_view::npos; at = text.find(ending, whole)) {
    whole = at + ending.size();
  }
  return whole;
}

}  // namespace

std::optional<std::string> record_delimiter(const Settings& settings) {
  const std::string text = settings.text(setting).value_or("");
  return text.empty() ? std::nullopt : std::optional{script_text::unescape(text)};
}

void require_line_records(const Settings& settings) {
  if (const auto ending = record_delimiter(settings); ending && ending != "\n" && ending != "\r\n") {
    fail("{} is {}, which only PigStorage and TextLoader can follow", setting, quote(*ending));
  }
}

LineFormat delimited_records(std::string ending, std::optional<char> delimiter, std::vector<ScanField> fields,
                             std::function<std::string(const InputFile&)> tag) {
  const RecordSyntax syntax{std::move(ending), delimiter, std::move(tag)};
  return {
      .make_parser = [syntax, fields = std::move(fields)](
                         Worker& worker) { return std::make_unique<DelimitedRecordParser>(syntax, fields, worker); },
      .whole_records = std::bind_front(whole_records, syntax.ending)};
}

}  // namespace trotter
