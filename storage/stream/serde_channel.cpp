#include "storage/stream/serde_channel.hpp"

#include "runtime/vector/builder.hpp"
#include "storage/scan/line_source.hpp"
#include "storage/table/serde/serde.hpp"
#include "udf/hive/types.hpp"

namespace trotter {
namespace {

/// The options are the SerDe, the number of columns, each column's name and type, and each property's key and value.
std::shared_ptr<const tables::SerDe> serde_of(const FormatUse& format, const Settings& settings) {
  const std::vector<std::string>& options = format.options;
  tables::FileLayout layout{.serde = options.at(0)};
  const size_t columns = std::stoul(options.at(1));
  for (size_t i = 2; i < options.size(); i += 2) {
    if (layout.columns.size() < columns) {
      layout.columns.push_back({options[i], hive::parse_type(options.at(i + 1))});
    } else {
      layout.properties[options[i]] = options.at(i + 1);
    }
  }
  return tables::make_serde(layout, settings);
}

constexpr std::string_view escaped_bytes = "\\\n\r\t";
constexpr std::string_view escape_letters = "\\nrt";

void append_escaped(std::string_view record, std::string& line) {
  for (const char byte : record) {
    if (const size_t which = escaped_bytes.find(byte); which != std::string_view::npos) {
      line += {'\\', escape_letters[which]};
    } else {
      line += byte == '\1' ? '\t' : byte;
    }
  }
}

std::string_view unescaped(std::string_view line, Arena& arena) {
  char* const start = arena.allocate(line.size());
  char* to = start;
  for (size_t at = 0; at < line.size(); ++at) {
    const bool escapes = line[at] == '\\' && at + 1 < line.size() && escape_letters.contains(line[at + 1]);
    *to++ = escapes ? escaped_bytes[escape_letters.find(line[++at])] : line[at] == '\t' ? '\1' : line[at];
  }
  return {start, to};
}

class RecordParser final : public LineParser {
 public:
  RecordParser(std::unique_ptr<tables::RowDecoder> decoder, bool escaped, Worker& worker)
      : decoder_{std::move(decoder)}, escaped_{escaped}, worker_{worker} {}

  void parse(const LineChunk& chunk, Consumer& out) override {
    const tables::Placer place = [](const char*) { return "the script's output"; };
    if (!escaped_) {
      decoder_->decode_lines(chunk.text, place, worker_, out);
      return;
    }
    Arena& arena = worker_.scratch;
    for (std::string_view lines = chunk.text; !lines.empty();) {
      const Arena::Scope scope{arena};
      VectorBuilder records{Kind::bytes, arena};
      while (!lines.empty() && records.size() < worker_.execution.batch_rows) {
        records.append(unescaped(take_line(lines), arena));
      }
      if (const Batch rows = decoder_->decode(records.finish(), place, arena); rows.rows > 0) {
        out.push(rows);
      }
    }
  }

 private:
  std::unique_ptr<tables::RowDecoder> decoder_;
  bool escaped_;
  Worker& worker_;
};

}  // namespace

FormatUse serde_channel(const tables::FileLayout& layout) {
  FormatUse format{std::string{serde_channel_name}, {layout.serde, std::to_string(layout.columns.size())}};
  for (const Field& column : layout.columns) {
    format.options.insert(format.options.end(), {column.name, hive::type_name(column.type)});
  }
  for (const auto& [key, value] : layout.properties) {
    format.options.insert(format.options.end(), {key, value});
  }
  return format;
}

bool escapes_records(const Settings& settings) {
  return settings.flag("hive.transform.escape.input", false);
}

RowEncoder serde_encoder(const FormatUse& format, const Settings& settings) {
  const auto serde = serde_of(format, settings);
  if (escapes_records(settings)) {
    return [serde, encode = serde->make_encoder(tables::Unfit::write)](const Batch& rows, ByteBuffer& out,
                                                                       Arena& scratch) {
      std::string lines;
      for (const std::string_view record : encode(rows, scratch)) {
        append_escaped(record.substr(0, record.size() - 1), lines);
        lines += '\n';
      }
      out.append(lines);
    };
  }
  // Scripts are often sent whole lines of tabbed text on purpose, so an unfit value only warns.
  const auto unfit = settings.flag(tables::check_values_setting, true) ? tables::Unfit::warn : tables::Unfit::write;
  return [serde, encode = serde->make_encoder(unfit)](const Batch& rows, ByteBuffer& out, Arena& scratch) {
    out.append(tables::joined(encode(rows, scratch)));
  };
}

ChannelScanner serde_scanner(const FormatUse& format, std::span<const ScanField> fields, const Settings& settings) {
  std::vector<size_t> columns;
  for (const ScanField& field : fields) {
    columns.push_back(field.position);
  }
  const auto serde = serde_of(format, settings);
  const auto make_parser = [serde, columns, escaped = escapes_records(settings)](Worker& worker) {
    return std::make_unique<RecordParser>(serde->make_decoder(columns), escaped, worker);
  };
  return [make_parser](std::vector<InputFile> files) { return scan_lines(std::move(files), true, {make_parser}); };
}

}  // namespace trotter
