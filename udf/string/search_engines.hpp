#pragma once

#include <optional>
#include <string_view>

// The search engines that piggybank's log functions know. A host is in lower case and has no `www.`.

namespace trotter {

/// The name is not padded.
std::optional<std::string_view> search_engine_name(std::string_view host);

/// Whether the host is a search engine that has the search terms in its query string.
bool has_terms_in_query(std::string_view host);

}  // namespace trotter
