#include "storage/stream/serde_channel.hpp"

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

class RecordParser final : public LineParser {
 public:
  RecordParser(std::unique_ptr<tables::RowDecoder> decoder, Worker& worker)
      : decoder_{std::move(decoder)}, worker_{worker} {}

  void parse(const LineChunk& chunk, Consumer& out) override {
    decoder_->decode_lines(chunk.text, [](const char*) { return "the script's output"; }, worker_, out);
  }

 private:
  std::unique_ptr<tables::RowDecoder> decoder_;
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

RowEncoder serde_encoder(const FormatUse& format, const Settings& settings) {
  const auto serde = serde_of(format, settings);
  return [serde, encode = serde->make_encoder(tables::Unfit::write)](
             const Batch& rows, ByteBuffer& out, Arena& scratch) { out.append(tables::joined(encode(rows, scratch))); };
}

ChannelScanner serde_scanner(const FormatUse& format, std::span<const ScanField> fields, const Settings& settings) {
  std::vector<size_t> columns;
  for (const ScanField& field : fields) {
    columns.push_back(field.position);
  }
  const auto serde = serde_of(format, settings);
  const auto make_parser = [serde, columns](Worker& worker) {
    return std::make_unique<RecordParser>(serde->make_decoder(columns), worker);
  };
  return [make_parser](std::vector<InputFile> files) { return scan_lines(std::move(files), true, {make_parser}); };
}

}  // namespace trotter
