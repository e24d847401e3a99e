// piggybank's functions for web logs, and DataFu's URLInfo.

#include <algorithm>
#include <cctype>

#include "runtime/text/regex.hpp"
#include "udf/string/letter_case.hpp"
#include "udf/string/search_engines.hpp"
#include "udf/string/text_kernel.hpp"
#include "udf/string/url.hpp"

namespace trotter {
namespace {

using Text = std::string_view;

Text without_prefix(Text text, Text prefix) {
  return text.substr(text.starts_with(prefix) ? prefix.size() : 0);
}

std::optional<Text> host_of(Text text, Arena& arena) {
  return parse_url(text).transform([&](const Url& url) { return lower_case(url.host, arena); });
}

std::optional<Text> search_engine_of(Text text, Arena& arena) {
  return host_of(text, arena)
      .and_then([](Text host) { return search_engine_name(without_prefix(host, "www.")); })
      .transform([&](Text name) { return arena.copy(name); });
}

struct SearchTerms {
  std::optional<Text> operator()(Text text, Arena& arena) {
    const std::optional<Url> url = parse_url(text);
    if (!url) {
      return std::nullopt;
    }
    const Text host = lower_case(without_prefix(url->host, "www."), arena);
    if (url->query && has_terms_in_query(host)) {
      for (Regex* parameter : {&usual_parameter, &yahoo_parameter}) {
        if (parameter->match(*url->query)) {
          return url_decode(*parameter->group(1), Charset::utf8, arena);
        }
      }
    }
    if (host.ends_with("feedster.com") || host.ends_with("technorati.com")) {
      return url_decode(without_prefix(url->path, "/search/"), Charset::utf8, arena);
    }
    return std::nullopt;
  }

  Regex usual_parameter{R"(\b(?:buscar|key|q|qry|qs|query|s|searchfor|su|w)=([^&]+))"};
  Regex yahoo_parameter{R"(\bp=([^&]+))"};
};

/// Without punctuation, and with one space between words.
Text plain_words(Text text, Arena& arena) {
  char* const start = arena.allocate(text.size());
  char* out = start;
  for (const unsigned char byte : text) {
    if (!std::ispunct(byte) && !(std::isspace(byte) && out > start && out[-1] == ' ')) {
      *out++ = std::isspace(byte) ? ' ' : static_cast<char>(byte);
    }
  }
  return java_trim({start, out});
}

BoundFunction bind_search_query(const Call&) {
  BoundFunction function = bind_rows(
      [parameter = Regex{R"([?&](?:as_)?[pq]=([^&"]*))"}](Text url, Arena& arena) mutable -> std::optional<Text> {
        if (!parameter.match(java_trim(lower_case(url, arena)))) {
          return url.empty() ? std::optional{url} : std::nullopt;
        }
        constexpr size_t longest = 80;
        const Text query = url_decode(*parameter.group(1), Charset::utf8, arena);
        return utf8::utf16_slice(plain_words(query, arena), 0, longest, arena);
      });
  function.result.name = "query";
  return function;
}

/// The last two labels of a host.
std::optional<Text> domain_of(Text host) {
  const size_t dot = host.rfind('.');
  if (dot == Text::npos || dot == 0 || dot + 1 == host.size() || host[dot - 1] == '.') {
    return std::nullopt;
  }
  return host.substr(host.rfind('.', dot - 1) + 1);
}

/// Appends a map of the first value of each `key=value`.
void append_parameters(Text query, std::vector<Text>& keys, VectorBuilder& maps) {
  VectorBuilder& entries = maps.child();
  keys.clear();
  while (!query.empty()) {
    Text pair = query.substr(0, query.find('&'));
    query.remove_prefix(std::min(pair.size() + 1, query.size()));
    pair = pair.substr(0, pair.find_last_not_of('=') + 1);
    const Text key = pair.substr(0, pair.find('='));
    if (std::ranges::count(pair, '=') == 1 && !std::ranges::contains(keys, key)) {
      keys.push_back(key);
      entries.child(0).append(key);
      entries.child(1).append(pair.substr(key.size() + 1));
      entries.end_row();
    }
  }
  maps.end_row();
}

BoundFunction bind_url_info(const Call&) {
  const Type type = Type::tuple({{"domain", Kind::string},
                                 {"host", Kind::string},
                                 {"protocol", Kind::string},
                                 {"path", Kind::string},
                                 {"port", Kind::int32},
                                 {"queryParams", Type::map(Kind::string)}});
  const auto kernel = [type, keys = std::vector<Text>{}](const Batch& arguments, Arena& arena) mutable {
    VectorBuilder results{type, arena, arguments.rows};
    for (size_t row = 0; row < arguments.rows; ++row) {
      const std::optional<Url> url = parse_url(arguments[0].text(row));
      if (!url) {
        results.append_null();
        continue;
      }
      append_optional(domain_of(url->host), results.child(0));
      results.child(1).append(url->host);
      results.child(2).append_copy(url->protocol);
      results.child(3).append(url->path);
      append_optional(url->port, results.child(4));
      url->query ? append_parameters(*url->query, keys, results.child(5)) : results.child(5).append_null();
      results.end_row();
    }
    return results.finish();
  };
  return {.result = {.type = type}, .kernel = kernel};
}

}  // namespace

void register_url_functions(FunctionRegistry& registry) {
  const std::vector<Type> text{Kind::string};
  registry.add({.pig = "org.apache.pig.piggybank.evaluation.util.apachelogparser.HostExtractor",
                .usage = "url",
                .summary = "The host of a URL, in lower case; null if it is malformed.",
                .example = "'http://WWW.Example.org:8080/a'",
                .gives = "www.example.org"},
               {scalar<host_of>()});
  registry.add({.pig = "org.apache.pig.piggybank.evaluation.util.apachelogparser.SearchEngineExtractor",
                .usage = "url",
                .summary = "The name of the search engine that a referrer belongs to, or null.",
                .example = "'http://www.google.co.uk/search?q=grey+heron'",
                .gives = "Google UK"},
               {scalar<search_engine_of>()});
  registry.add({.pig = "org.apache.pig.piggybank.evaluation.util.apachelogparser.SearchTermExtractor",
                .usage = "url",
                .summary = "What was searched for, if a referrer belongs to a known search engine; otherwise null.",
                .example = "'http://www.google.co.uk/search?hl=en&q=grey+heron'",
                .gives = "grey heron"},
               {{.parameters = text, .bind = [](const Call&) { return bind_rows(SearchTerms{}); }}});
  registry.add({.pig = "org.apache.pig.piggybank.evaluation.util.SearchQuery",
                .usage = "url",
                .summary = "A URL's `q` or `p` parameter, in lower case, with no punctuation and cut to 80 characters.",
                .example = "'http://example.org/?q=Grey++Heron%21&hl=en'",
                .gives = "grey heron"},
               {{.parameters = text, .bind = bind_search_query}});
  registry.add({.pig = "datafu.pig.urls.URLInfo",
                .usage = "url",
                .summary = "A tuple of a URL's domain, host, protocol, path, port and query parameters.",
                .example = "'https://www.example.org:8443/birds?kind=heron'",
                .gives = "(example.org,www.example.org,https,/birds,8443,[kind#heron])"},
               {{.parameters = text, .bind = bind_url_info}});
}

}  // namespace trotter
