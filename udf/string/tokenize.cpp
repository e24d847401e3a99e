#include "udf/string/text_kernel.hpp"
#include "udf/string/token_scan.hpp"

namespace trotter {
namespace {

constexpr std::string_view default_delimiters = " \",()*";

void append_tokens(std::string_view text, std::string_view delimiters, VectorBuilder& tokens) {
  size_t start = 0;
  for (size_t at = 0, size = 0; at < text.size(); at += size) {
    size = utf8::character_size(text[at]);
    if (delimiters.contains(text.substr(at, size))) {
      if (at > start) {
        tokens.append(text.substr(start, at - start));
      }
      start = at + size;
    }
  }
  if (start < text.size()) {
    tokens.append(text.substr(start));
  }
}

Kernel tokenize_at_any(Type bag) {
  return [bag](const Batch& arguments, Arena& arena) {
    return map_to_parts(bag, arguments, arguments[0].ascii, arena, [&](size_t row, VectorBuilder& tokens) {
      append_tokens(arguments[0].text(row), arguments[1].text(row), tokens);
      return true;
    });
  };
}

Kernel tokenize_at_ascii(Type bag, AsciiSet delimiters) {
  return [bag, delimiters](const Batch& arguments, Arena& arena) {
    const Vector& texts = arguments[0];
    const auto ranges = arena.allocate_span<Range>(arguments.rows);
    const auto tokens =
        scan_tokens({texts.values<std::string_view>(), arguments.rows}, delimiters, ranges.data(), arena);
    const Vector parts{.type = Kind::string, .size = tokens.size(), .data = tokens.data(), .ascii = texts.ascii};
    return parts_vector(bag, ranges, texts.nulls, parts, arena);
  };
}

std::optional<AsciiSet> constant_ascii_delimiters(const Call& call) {
  if (call.arguments.size() == 1) {
    return AsciiSet{default_delimiters};
  }
  const std::optional<std::string_view> delimiters = constant_text(call.arguments[1]);
  return delimiters && utf8::is_ascii(*delimiters) ? std::optional{AsciiSet{*delimiters}} : std::nullopt;
}

BoundFunction bind_tokenize(const Call& call) {
  const Type bag = Type::bag({{.name = "token", .type = Kind::string}}, "tuple_of_tokens");
  const std::string& source = call.arguments[0].name;
  const std::optional<AsciiSet> delimiters = constant_ascii_delimiters(call);
  return {.result = {.name = "bag_of_tokenTuples_from_" + (source.empty() ? "null" : source), .type = bag},
          .kernel = delimiters ? tokenize_at_ascii(bag, *delimiters) : tokenize_at_any(bag)};
}

}  // namespace

void register_tokenize(FunctionRegistry& registry) {
  registry.add({.pig = "TOKENIZE",
                .usage = "text[, delimiters]",
                .summary = "A bag of the words between delimiters, which by default are space and `\",()*`.",
                .example = "'grey heron, (egret)'",
                .gives = "{(grey),(heron),(egret)}"},
               {{.parameters = std::vector<Type>{Kind::string}, .bind = bind_tokenize},
                {.parameters = std::vector<Type>{Kind::string, Kind::string}, .bind = bind_tokenize}});
}

}  // namespace trotter
