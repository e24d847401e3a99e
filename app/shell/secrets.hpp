#pragma once

#include <string_view>

namespace trotter::shell {

/// Whether an entry seems to spell out a password or a key. Naming a field `token` or `key` does not count.
bool holds_secret(std::string_view entry);

}  // namespace trotter::shell
