#include "lang/pig/binder/row.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "udf/core/operations.hpp"

namespace trotter::pig::binding {
namespace {

std::string_view last_part(std::string_view name) {
  return name.substr(name.rfind(':') + 1);
}

}  // namespace

Row::Row(std::vector<Term> terms) : fields_{std::make_shared<Fields>(std::move(terms))} {
  if (fields_->terms.size() > 1 && std::ranges::any_of(fields_->terms, &Term::spliced)) {
    fields_->terms = {{.expr = open_tuple(untyped_element()), .spliced = true}};
  }
}

Row Row::of_tuple(const ExprPtr& tuple) {
  if (tuple->type == Kind::open_tuple) {
    return Row{{{.expr = tuple, .spliced = true}}};
  }
  std::vector<Term> terms;
  for (const Field& field : tuple->type.fields()) {
    terms.push_back({field.name, make_field(tuple, terms.size())});
  }
  return Row{std::move(terms)};
}

Row Row::of_value(ExprPtr value) {
  return Row{{{.expr = std::move(value)}}};
}

std::vector<ExprPtr> Row::values() const {
  std::vector<ExprPtr> values;
  for (const Term& term : terms()) {
    values.push_back(term.expr);
  }
  return values;
}

std::vector<Field> Row::schema() const {
  std::vector<Field> fields;
  for (const Term& term : terms()) {
    fields.push_back({term.name, term.type()});
  }
  return fields;
}

Row Row::with_values(const std::vector<ExprPtr>& values) const {
  std::vector<Term> changed = terms();
  for (size_t i = 0; i < values.size(); ++i) {
    changed[i].expr = values[i];
  }
  return Row{std::move(changed)};
}

Term Row::at(size_t position) const {
  if (has_schema()) {
    return terms()[position];
  }
  const ExprPtr field = make_field(terms()[0].expr, position);
  return {.expr = field->type.is_untyped() ? field : make_cast(field, Kind::dynamic)};
}

std::optional<size_t> Row::find(std::string_view name, const Span& span) const {
  std::vector<size_t>& by_name = fields_->by_name;
  const auto key = [this](size_t i) { return last_part(terms()[i].name); };
  if (by_name.empty()) {
    by_name.resize(terms().size());
    std::iota(by_name.begin(), by_name.end(), 0);
    std::ranges::stable_sort(by_name, {}, key);
  }
  for (const bool exact : {true, false}) {
    std::optional<size_t> found;
    for (const size_t i : std::ranges::equal_range(by_name, last_part(name), {}, key)) {
      if (exact ? terms()[i].name != name : !has_tail(terms()[i].name, name)) {
        continue;
      }
      if (found) {
        fail_at(span, "'{}' is ambiguous: it could be '{}' or '{}'", name, terms()[*found].name, terms()[i].name);
      }
      found = i;
    }
    if (found) {
      return found;
    }
  }
  return std::nullopt;
}

void Row::check_distinct_names(const Span& span) const {
  const std::string nameless = std::string{nameless_prefix} + "::";
  std::set<std::string_view> seen;
  for (const Term& term : terms()) {
    if (!term.name.empty() && !term.name.starts_with(nameless) && !seen.insert(term.name).second) {
      throw Error{Diagnostic{fmt::format("two fields are named '{}'", term.name), span, "rename one with AS"}};
    }
  }
}

ExprPtr Row::tuple() const {
  if (!has_schema()) {
    return terms()[0].expr;
  }
  if (terms().empty()) {
    return open_tuple(Kind::bytes);
  }
  std::vector<std::string> names;
  for (const Term& term : terms()) {
    names.push_back(term.name);
  }
  return trotter::make_tuple(values(), names);
}

ExprPtr Row::open_tuple(Type element) const {
  const Type type = Type::open_tuple(element);
  std::vector<ExprPtr> ranges;
  std::vector<ExprPtr> run;
  for (const Term& term : terms()) {
    if (!term.spliced) {
      run.push_back(make_cast(term.expr, element));
      continue;
    }
    if (!run.empty()) {
      ranges.push_back(make_op(op::make_range, std::exchange(run, {}), type));
    }
    ranges.push_back(make_cast(term.expr, type));
  }
  if (!run.empty() || ranges.empty()) {
    ranges.push_back(make_op(op::make_range, std::move(run), type));
  }
  return ranges.size() == 1 ? ranges[0] : make_op(op::concat_ranges, std::move(ranges));
}

Type Row::untyped_element() const {
  const auto is_bytes = [](const Term& term) {
    return (term.spliced ? term.type().element() : term.type()) == Kind::bytes;
  };
  return std::ranges::all_of(terms(), is_bytes) ? Kind::bytes : Kind::dynamic;
}

void append_prefixed(std::vector<Term>& terms, const Row& row, std::string_view prefix) {
  for (Term term : row.terms()) {
    if (!term.name.empty()) {
      term.name = fmt::format("{}::{}", prefix, term.name);
    }
    terms.push_back(std::move(term));
  }
}

bool has_tail(std::string_view name, std::string_view tail) {
  return name.ends_with(tail) && name.substr(0, name.size() - tail.size()).ends_with("::");
}

ExprPtr empty_bag() {
  return make_op(op::make_range, {}, Type::list(Type::open_tuple(Kind::bytes)));
}

ExprPtr is_empty(ExprPtr bag) {
  return make_op(op::equal, {make_op(op::range_size, {std::move(bag)}), long_constant(0)});
}

ExprPtr head_of(ExprPtr bag, ExprPtr count) {
  return make_op(op::slice_range, {std::move(bag), long_constant(0), std::move(count)});
}

}  // namespace trotter::pig::binding
