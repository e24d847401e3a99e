#include "lang/pig/binder/scope.hpp"

#include <limits>

#include "udf/core/operations.hpp"

namespace trotter::pig::binding {
namespace {

/// Each field of a range is an expression, so a range where there is no schema needs a bound.
constexpr size_t widest_range = 100'000;

std::string describe_owner(const std::string& owner) {
  return owner.empty() || owner.contains('-') ? "the input" : fmt::format("'{}'", owner);
}

/// Whether `*` or a range runs to the end of the row.
bool is_open_ended(const ast::Expr& expr) {
  return expr.kind == ast::ExprKind::star || expr.operands[1].kind == ast::ExprKind::open_end;
}

/// How to reach `name` if it is a field of one of the row's bags or tuples.
std::string hint_nested(const Row& row, const std::string& name) {
  for (const Term& term : row.terms()) {
    const Type tuple = term.type() == Kind::list ? term.type().element() : term.type();
    for (const Field& field : tuple.fields()) {
      if (!term.name.empty() && (field.name == name || has_tail(field.name, name))) {
        return fmt::format("did you mean '{}.{}'?", term.name, name);
      }
    }
  }
  return {};
}

}  // namespace

Scope::Scope(Script& script, Row row, std::string owner, const Scope* outer)
    : script_{script}, row_{std::move(row)}, owner_{std::move(owner)}, outer_{outer} {}

Scope Scope::inside(const Loop& loop, const std::string& bag_name) const {
  return {script_, Row::of_tuple(loop.variable()), bag_name, this};
}

void Scope::define(const std::string& alias, Term term) {
  aliases_.insert_or_assign(alias, std::move(term));
}

std::optional<Term> Scope::find(const ast::Expr& name) const {
  if (const auto alias = aliases_.find(name.text); alias != aliases_.end()) {
    return alias->second;
  }
  if (const std::optional<size_t> found = row_.find(name.text, name.span)) {
    return row_.at(*found);
  }
  return outer_ ? outer_->find(name) : std::nullopt;
}

void Scope::fail_no_field(const ast::Expr& name) const {
  Diagnostic diagnostic{fmt::format("{} has no field '{}'", describe_owner(owner_), name.text), name.span};
  if (row_.terms().empty()) {
    diagnostic.message = fmt::format("'{}' cannot be used here: only constants and scalars can", name.text);
  }
  std::vector<std::string> names;
  for (const Term& term : row_.terms()) {
    names.push_back(term.name.substr(name.text.contains("::") ? 0 : term.name.rfind(':') + 1));
  }
  for (const auto& [alias, term] : aliases_) {
    names.push_back(alias);
  }
  diagnostic.hint = hint_nested(row_, name.text);
  if (diagnostic.hint.empty() && name.text == owner_) {
    diagnostic.hint = fmt::format("to use all its rows as a bag, group them first: GROUP {} ALL", name.text);
  }
  if (diagnostic.hint.empty() && script_.relations.contains(name.text)) {
    diagnostic.hint = fmt::format("to use the relation '{0}' as a scalar, name one of its fields: {0}.$0", name.text);
  }
  if (diagnostic.hint.empty()) {
    diagnostic.hint = row_.has_schema() ? suggest_spelling(name.text, names)
                                        : "it has no schema, so use a position such as $0, or name its fields with AS";
  }
  throw Error{std::move(diagnostic)};
}

size_t Scope::position(const ast::Expr& expr) const {
  if (expr.kind == ast::ExprKind::field) {
    const std::optional<size_t> found = row_.find(expr.text, expr.span);
    if (!found) {
      fail_no_field(expr);
    }
    return *found;
  }
  if (expr.kind != ast::ExprKind::position) {
    fail_at(expr.span, "only a field's name or position can stand here");
  }
  if (row_.has_schema() && expr.position >= row_.terms().size()) {
    fail_at(expr.span, "there is no ${}: {} has only {} field{}", expr.position, describe_owner(owner_),
            row_.terms().size(), row_.terms().size() == 1 ? "" : "s");
  }
  if (expr.position > std::numeric_limits<int32_t>::max()) {
    fail_at(expr.span, "the position ${} is too large", expr.position);
  }
  return expr.position;
}

std::vector<size_t> Scope::positions(const ast::Expr& expr) const {
  const bool is_range = expr.kind == ast::ExprKind::range;
  if (!is_range && expr.kind != ast::ExprKind::star) {
    return {position(expr)};
  }
  const size_t first = is_range && expr.operands[0].kind != ast::ExprKind::open_end ? position(expr.operands[0]) : 0;
  const size_t end = is_open_ended(expr) ? row_.terms().size() : position(expr.operands[1]) + 1;
  if (first >= end) {
    fail_at(expr.span, "this range of fields ends before it starts");
  }
  if (end - first > widest_range) {
    fail_at(expr.span, "a range may have at most {} fields", widest_range);
  }
  std::vector<size_t> all;
  for (size_t i = first; i < end; ++i) {
    all.push_back(i);
  }
  return all;
}

Term Scope::field(const ast::Expr& expr) const {
  if (expr.kind == ast::ExprKind::position) {
    return row_.at(position(expr));
  }
  std::optional<Term> found = find(expr);
  if (!found) {
    fail_no_field(expr);
  }
  return *std::move(found);
}

std::vector<Term> Scope::bind_list(std::span<const ast::Expr> exprs) const {
  std::vector<Term> terms;
  for (const ast::Expr& expr : exprs) {
    if (expr.kind != ast::ExprKind::star && expr.kind != ast::ExprKind::range) {
      terms.push_back(bind(expr));
    } else if (row_.has_schema() || !is_open_ended(expr)) {
      for (const size_t i : positions(expr)) {
        terms.push_back(row_.at(i));
      }
    } else if (expr.kind == ast::ExprKind::star) {
      terms.push_back(row_.terms()[0]);
    } else {
      const ExprPtr start = long_constant(static_cast<int64_t>(position(expr.operands[0])));
      const ExprPtr all = long_constant(std::numeric_limits<int32_t>::max());
      terms.push_back({.expr = make_op(op::slice_range, {row_.tuple(), start, all}), .spliced = true});
    }
  }
  return terms;
}

SortKeys Scope::sort_keys(std::span<const ast::SortKey> keys) const {
  SortKeys bound;
  for (const ast::SortKey& key : keys) {
    for (const Term& term : bind_list({&key.column, 1})) {
      bound.keys.push_back(term.expr);
      bound.orders.push_back({key.descending});
    }
  }
  return bound;
}

Row Scope::pick(std::span<const ast::Expr> fields) const {
  std::vector<Term> terms;
  for (const ast::Expr& field : fields) {
    terms.push_back(row_.at(position(field)));
  }
  return Row{std::move(terms)};
}

Term Scope::project(const ast::Expr& expr) const {
  const ast::Expr& source = expr.operands[0];
  const std::span<const ast::Expr> fields = std::span{expr.operands}.subspan(1);
  if (source.kind != ast::ExprKind::field || !script_.relations.contains(source.text) || find(source)) {
    return project_from(bind(source), fields, expr.span);
  }
  if (fields.size() != 1) {
    fail_at(expr.span, "the relation '{}' is used as a scalar here, so only one field can be taken", source.text);
  }
  const ast::Name alias{source.text, expr.span};
  const Relation& relation = script_.relation(alias);
  const Term field = Scope{script_, relation.row, source.text}.pick(fields).at(0);
  return {field.name, script_.scalar(relation, field.expr, alias)};
}

Term Scope::project_from(const Term& source, std::span<const ast::Expr> fields, const Span& span) const {
  const Type type = source.type();
  if (type == Kind::list) {
    const Loop loop = script_.loop_over(source.expr);
    auto& [tuple, row] = script_.projected;
    if (tuple != loop.element.type) {
      row = Row::of_tuple(loop.variable());
      tuple = loop.element.type;
    }
    std::vector<Term> picked;
    for (const ast::Expr& field : fields) {
      const size_t at = Scope{script_, row, source.name}.position(field);
      picked.push_back(row.has_schema() ? Term{row.at(at).name, make_field(loop.variable(), at)}
                                        : Row::of_tuple(loop.variable()).at(at));
    }
    return {.expr = make_transform(loop.list, loop.element.id, Row{std::move(picked)}.tuple())};
  }
  if (type.is_tuple()) {
    const Row picked = Scope{script_, Row::of_tuple(source.expr), source.name}.pick(fields);
    if (fields.size() == 1) {
      return picked.at(0);
    }
    std::string name = source.name;
    for (const Term& term : picked.terms()) {
      name += "_" + term.name;
    }
    const bool named = type == Kind::tuple && !source.name.empty();
    return {named ? name : "", make_op(op::null_with, {picked.tuple(), source.expr})};
  }
  if (!type.is_untyped()) {
    fail_at(span, "only a tuple or a bag has fields, and this is of type {}", spell(type));
  }
  // Only the value can tell whether a bytearray is a tuple or a bag.
  const auto project_as = [&](const ExprPtr& value) {
    return make_cast(project_from({source.name, value}, fields, span).expr, Kind::dynamic);
  };
  const ExprPtr tuple = make_cast(source.expr, Type::open_tuple(type));
  return {.expr = make_choose(is_null(tuple), project_as(as_bag(source, "a projection", span)), project_as(tuple))};
}

ExprPtr as_bag(const Term& term, std::string_view user, const Span& span) {
  if (term.type().is_untyped()) {
    return make_cast(term.expr, Type::list(Type::open_tuple(term.type())), span);
  }
  if (term.type() != Kind::list) {
    fail_at(span, "{} needs a bag, but {} is of type {}", user, term.name.empty() ? "this" : quote(term.name),
            spell(term.type()));
  }
  return term.expr;
}

}  // namespace trotter::pig::binding
