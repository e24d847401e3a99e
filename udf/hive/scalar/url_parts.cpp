#include "udf/hive/scalar/url_parts.hpp"

#include <algorithm>

namespace trotter::hive {

using Text = std::string_view;

std::optional<Text> url_part(const Url& url, Text part, Arena& arena) {
  if (part == "PROTOCOL") {
    return arena.copy(url.protocol);
  }
  const std::pair<Text, std::optional<Text>> parts[] = {
      {"HOST", url.host},           {"PATH", url.path},
      {"QUERY", url.query},         {"REF", url.fragment},
      {"AUTHORITY", url.authority}, {"FILE", Text{url.path.begin(), url.query.value_or(url.path).end()}},
      {"USERINFO", url.user}};
  for (const auto& [name, value] : parts) {
    if (name == part) {
      return value;
    }
  }
  return std::nullopt;
}

std::optional<Text> query_value(const Url& url, Text key) {
  for (Text rest = url.query.value_or(""); !rest.empty();) {
    const Text pair = rest.substr(0, rest.find('&'));
    if (pair.starts_with(key) && pair.substr(key.size()).starts_with('=')) {
      return pair.substr(key.size() + 1);
    }
    rest.remove_prefix(std::min(pair.size() + 1, rest.size()));
  }
  return std::nullopt;
}

}  // namespace trotter::hive
