#include "udf/expr/choices.hpp"

#include "udf/expr/shorthand.hpp"

namespace trotter {

ExprPtr first_not_null(std::span<const ExprPtr> values) {
  if (values.size() == 1) {
    return values[0];
  }
  const size_t half = values.size() > longest_chain ? values.size() / 2 : 1;
  const ExprPtr first = first_not_null(values.first(half));
  return make_choose(is_null(first), first_not_null(values.subspan(half)), first);
}

ExprPtr first_true(std::span<const ExprPtr> conditions, std::span<const ExprPtr> results) {
  // In a tuple, a chosen NULL differs from no choice.
  std::vector<ExprPtr> choices;
  for (const ExprPtr& result : results) {
    const ExprPtr chosen = make_tuple({result});
    const size_t branch = choices.size();
    choices.push_back(branch < conditions.size() ? make_choose(conditions[branch], chosen, null_of(chosen->type))
                                                 : chosen);
  }
  return make_field(first_not_null(choices), 0);
}

}  // namespace trotter
