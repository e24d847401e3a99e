#include "storage/table/serde/lazy_simple.hpp"

#include <algorithm>

#include "runtime/error.hpp"
#include "runtime/text/number_text.hpp"
#include "runtime/text/utf8.hpp"
#include "storage/table/charset.hpp"
#include "storage/table/serde/serdes.hpp"

namespace trotter::tables {
namespace {

/// The control characters, less those that text often holds.
constexpr std::string_view default_separators =
    "\x01\x02\x03\x04\x05\x06\x07\x08\x0B\x0E\x0F\x10\x11\x12\x13\x14\x15\x16\x17\x18\x19\x1A\x1C\x1D\x1E\x1F";

/// A byte's code, from -128 to 127, or else the low byte of the first character.
char read_byte(std::string_view text, char otherwise) {
  if (text.empty()) {
    return otherwise;
  }
  if (const auto code = parse_java<int32_t>(text); code && *code == static_cast<int8_t>(*code)) {
    return static_cast<char>(*code);
  }
  return utf8::is_valid(text) ? static_cast<char>(utf8::take_character(text)) : text[0];
}

size_t levels_in(Type type) {
  size_t levels = 0;
  for (const Field& member : type.fields()) {
    levels = std::max(levels, levels_in(member.type));
  }
  return levels + type.is_nested();
}

}  // namespace

LazySyntax lazy_syntax(const FileLayout& layout) {
  const auto property = [&](std::string_view key, std::string_view other_key) {
    return find_property(layout.properties, key).value_or(find_property(layout.properties, other_key).value_or(""));
  };
  LazySyntax syntax{.columns = layout.columns,
                    .null_text = find_property(layout.properties, "serialization.null.format").value_or("\\N"),
                    .last_takes_rest = layout.flag("serialization.last.column.takes.rest"),
                    .in_lines = !layout.output_format.contains("SequenceFile")};
  const std::string chosen[] = {property("field.delim", "serialization.format"),
                                property("colelction.delim", "collection.delim"), property("mapkey.delim", "")};
  for (size_t level = 0; level < default_separators.size(); ++level) {
    syntax.separators.emplace_back(1, read_byte(level < 3 ? chosen[level] : "", default_separators[level]));
  }
  // Lines are cut once they are UTF-8, where a character of another set may take several bytes.
  if (foreign_charset(layout) && !chosen[0].empty() && utf8::character_size(chosen[0][0]) > 1) {
    syntax.separators[0] = chosen[0].substr(0, utf8::character_size(chosen[0][0]));
  }
  if (const auto escape = find_property(layout.properties, "escape.delim")) {
    syntax.escape = read_byte(*escape, '\\');
  }
  for (const Field& column : layout.columns) {
    if (levels_in(column.type) >= default_separators.size()) {
      fail("the column '{}' nests too deeply for delimited text, which has {} delimiters", column.name,
           default_separators.size());
    }
  }
  return syntax;
}

namespace {

class LazySerDe final : public SerDe {
 public:
  LazySerDe(LazySyntax syntax, LeafReader leaves) : syntax_{std::move(syntax)}, leaves_{std::move(leaves)} {}

  [[nodiscard]] std::unique_ptr<RowDecoder> make_decoder(std::vector<size_t> columns) const override {
    return make_lazy_decoder(syntax_, leaves_, std::move(columns));
  }
  [[nodiscard]] RecordEncoder make_encoder(Unfit unfit) const override { return make_lazy_encoder(syntax_, unfit); }

 private:
  LazySyntax syntax_;
  LeafReader leaves_;
};

}  // namespace

std::unique_ptr<SerDe> make_lazy_simple_serde(const FileLayout& layout, const Settings& settings) {
  return std::make_unique<LazySerDe>(lazy_syntax(layout), LeafReader{layout, settings});
}

std::unique_ptr<SerDe> make_multi_delimit_serde(const FileLayout& layout, const Settings& settings) {
  LazySyntax syntax = lazy_syntax(layout);
  syntax.separators[0] = find_property(layout.properties, "field.delim").value_or("");
  if (syntax.separators[0].empty()) {
    throw Error{{.message = "MultiDelimitSerDe needs the property field.delim",
                 .hint = "add WITH SERDEPROPERTIES ('field.delim'='||'), or whatever parts the fields"}};
  }
  return std::make_unique<LazySerDe>(std::move(syntax), LeafReader{layout, settings});
}

}  // namespace trotter::tables
