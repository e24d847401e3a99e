#pragma once

#include <optional>
#include <string_view>

#include "udf/string/url.hpp"

// What parse_url and parse_url_tuple take from a URL. Nothing is decoded, and the results are padded.

namespace trotter::hive {

/// `part` is `PROTOCOL`, `AUTHORITY`, `USERINFO`, `HOST`, `FILE`, `PATH`, `QUERY` or `REF`. Any other gives nothing.
std::optional<std::string_view> url_part(const Url& url, std::string_view part, Arena& arena);

/// The first value that the query string gives `key`.
std::optional<std::string_view> query_value(const Url& url, std::string_view key);

}  // namespace trotter::hive
