#include "storage/format/rows/file_encoding.hpp"

#include "runtime/error.hpp"
#include "runtime/terminal.hpp"
#include "storage/scan/converted_lines.hpp"
#include "storage/table/charset.hpp"

namespace trotter {
namespace {

using tables::Transcoder;

class DecodingParser final : public LineParser {
 public:
  DecodingParser(std::unique_ptr<LineParser> parser, std::string charset, MemoryBudget& memory)
      : parser_{std::move(parser)}, transcoder_{std::move(charset), Transcoder::Way::to_utf8}, text_{memory} {}

  void parse(const LineChunk& chunk, Consumer& out) override {
    text_.clear();
    transcoder_.convert(chunk.text, text_);
    LineChunk converted = chunk;
    converted.text = text_.view();
    const ConvertedLines lines{chunk.text, converted.text};
    parser_->parse(converted, out);
  }

 private:
  std::unique_ptr<LineParser> parser_;
  Transcoder transcoder_;
  ByteBuffer text_;
};

}  // namespace

std::optional<std::string> load_encoding(const Settings& settings) {
  return tables::unless_utf8(settings.text("trotter.encoding"));
}

std::optional<std::string> store_encoding(const Settings& settings) {
  const std::optional<std::string> own = settings.text("trotter.encoding.output");
  return own ? tables::unless_utf8(own) : load_encoding(settings);
}

std::unique_ptr<LineParser> decoding(std::unique_ptr<LineParser> parser, Worker& worker) {
  if (const std::optional<std::string> charset = load_encoding(worker.execution.environment.settings)) {
    return std::make_unique<DecodingParser>(std::move(parser), *charset, worker.execution.memory);
  }
  return parser;
}

FolderFormat encoding(FolderFormat format, const Settings& settings) {
  if (const std::optional<std::string> charset = store_encoding(settings)) {
    format.header = encode_lines(format.header, *charset);
    format.encoder = [encoder = format.encoder, charset = *charset](const Batch& batch, ByteBuffer& out,
                                                                    Arena& scratch) {
      const size_t start = out.size();
      encoder(batch, out, scratch);
      const std::string bytes = encode_lines(out.view().substr(start), charset);
      out.truncate(start);
      out.append(bytes);
    };
  }
  return format;
}

std::string encode_lines(std::string_view text, const std::string& charset) {
  Transcoder transcoder{charset, Transcoder::Way::from_utf8};
  ByteBuffer bytes;
  if (transcoder.convert(text, bytes)) {
    return std::string{bytes.view()};
  }
  std::string_view line;
  while (!text.empty() && transcoder.convert(line, bytes)) {
    line = take_line(text);
  }
  throw Error{{.message = fmt::format("the row {} has a character that {} lacks",
                                      quote(terminal::escape_controls(line)), charset),
               .hint = "to store UTF-8, SET trotter.encoding.output 'UTF-8'"}};
}

}  // namespace trotter
