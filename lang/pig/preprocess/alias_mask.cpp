#include "lang/pig/preprocess/alias_mask.hpp"

namespace trotter::pig {

void AliasMask::apply(TokenList& statement) {
  for (Token& token : statement.tokens) {
    if (token.role == Role::alias) {
      seen_.insert(token.text.substr(0, token.text.find("::")));
    }
    if (token.role != Role::other) {
      token.text = rename(token.text);
    }
  }
}

// A field can be named after an alias: a grouped bag is, and so is each prefix in `a::b::x`.
std::string AliasMask::rename(std::string_view name) const {
  std::string renamed;
  while (true) {
    const std::string_view part = name.substr(0, name.find("::"));
    const bool is_private = seen_.contains(part) && !shared_.contains(part);
    renamed += is_private ? fmt::format("macro_{}_{}_{}", macro_, part, number_) : std::string{part};
    if (part.size() == name.size()) {
      return renamed;
    }
    renamed += "::";
    name.remove_prefix(part.size() + 2);
  }
}

}  // namespace trotter::pig
