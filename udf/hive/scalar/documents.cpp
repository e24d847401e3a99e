// Taking parts of JSON and of URLs.

#include "udf/datetime/text_cache.hpp"
#include "udf/hive/scalar/forms.hpp"
#include "udf/hive/scalar/json.hpp"
#include "udf/hive/scalar/url_parts.hpp"

namespace trotter::hive {
namespace {

BoundFunction bind_get_json_object(const Call& call) {
  return bind_rows([paths = TextCache<parse_json_path>{call.arguments[1]}, document = JsonDocument{}](
                       Text json, Text path_text, Arena& arena) mutable {
    const std::optional<JsonPath>& path = paths.get(path_text);
    return path && document.parse(json) ? document.select(*path, arena) : std::nullopt;
  });
}

std::optional<Text> part_of_url(Text text, Text part, Arena& arena) {
  return parse_url(text).and_then([&](const Url& url) { return url_part(url, part, arena); });
}

std::optional<Text> value_in_url(Text text, Text part, Text key) {
  const std::optional<Url> url = part == "QUERY" ? parse_url(text) : std::nullopt;
  return url ? query_value(*url, key) : std::nullopt;
}

}  // namespace

void register_documents(FunctionRegistry& registry) {
  registry.add({.hive = "get_json_object",
                .usage = "json, path",
                .summary = "What a path of `$`, `.name`, `[0]` and `[*]` leads to in JSON text, or NULL.",
                .example = R"('{"birds": [{"name": "heron"}]}', '$.birds[0].name')",
                .gives = "heron"},
               {{.parameters = std::vector<Type>(2, Kind::string), .bind = bind_get_json_object}});
  registry.add(
      {.hive = "parse_url",
       .usage = "url, part[, key]",
       .summary = "A URL's PROTOCOL, AUTHORITY, USERINFO, HOST, FILE, PATH, REF or QUERY, or one value in its QUERY.",
       .example = "'https://shop.example/find?q=hat&n=2', 'QUERY', 'q'",
       .gives = "hat"},
      {keeping_ascii(scalar<part_of_url>()), keeping_ascii(scalar<value_in_url>())});
}

}  // namespace trotter::hive
