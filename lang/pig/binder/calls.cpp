// Calls of functions. Those that only count, sort or fold a bag become list operations, which the optimiser can
// carry out without building the bag.

#include <algorithm>
#include <array>
#include <cctype>

#include "lang/pig/binder/hive_calls.hpp"
#include "lang/pig/binder/scope.hpp"
#include "storage/fs/paths.hpp"
#include "udf/core/operations.hpp"
#include "udf/registry.hpp"

namespace trotter::pig::binding {
namespace {

/// These reject a bag whose tuples have several fields, where other aggregates take the first.
constexpr std::array<std::string_view, 4> single_column_aggregates{"SUM", "AVG", "MIN", "MAX"};

class CallBinder {
 public:
  CallBinder(Script& script, Library::Use use, const std::vector<Term>& arguments, const Span& span)
      : script_{script}, use_{std::move(use)}, arguments_{arguments}, span_{span} {}

  Term bind() const {
    if (use_.name == "TOTUPLE") {
      return {.expr = Row{arguments_}.tuple()};
    }
    if (is_hive_call(use_)) {
      return {.expr = bind_hive_call(script_, use_, arguments_, span_)};
    }
    if (std::ranges::any_of(arguments_, &Term::spliced)) {
      if (use_.name == "ARITY") {
        return {.expr = make_cast(make_op(op::range_size, {Row{arguments_}.tuple()}), Kind::int32)};
      }
      return {.expr = bag_of_fields()};
    }
    const FunctionEntry* entry = FunctionRegistry::builtin().find(use_.name);
    if (use_.name == "COUNT_STAR" || (use_.name == "SIZE" && takes_one_bag())) {
      return {.expr = make_op(op::range_size, {only_bag()})};
    }
    if (use_.name == "IsEmpty" && takes_one_bag()) {
      return {.expr = is_empty(only_bag())};
    }
    if (use_.name == "TOP" && is_top_by_known_field()) {
      return top();
    }
    if (entry && entry->aggregate) {
      return aggregate();
    }
    Application application = apply(arguments_);
    std::string name = application.function->bound.result.name;
    return {std::move(name), make_call(std::move(application), span_)};
  }

 private:
  Application apply(const std::vector<Term>& arguments) const {
    Call call{.name = use_.name, .options = use_.options, .environment = &script_.environment};
    // Functions cannot see the mounts.
    if (use_.name == "Bloom" && !call.options.empty()) {
      call.options[0] = located(span_, [&] { return resolve_path(call.options[0], script_.environment); });
    }
    for (const Term& argument : arguments) {
      call.arguments.push_back({argument.type(), argument.name});
    }
    return bind_function(FunctionRegistry::builtin(), std::move(call), Row{arguments}.values(), span_);
  }

  std::string shown_name() const { return use_.name.contains('@') ? lua::Export::named(use_.name).key : use_.name; }

  bool takes_one_bag() const { return arguments_.size() == 1 && arguments_[0].type() == Kind::list; }

  ExprPtr only_bag() const {
    if (arguments_.size() != 1) {
      fail_at(span_, "{} takes one bag, not {} arguments", shown_name(), arguments_.size());
    }
    return as_bag(arguments_[0], shown_name(), span_);
  }

  /// TOBAG is the one other function that can take a number of arguments that varies from row to row.
  ExprPtr bag_of_fields() const {
    if (use_.name != "TOBAG") {
      throw Error{Diagnostic{fmt::format("{} needs to know its arguments, but there is no schema", shown_name()), span_,
                             "list the fields, or give the range an end"}};
    }
    const Loop loop = script_.loop_over(Row{arguments_}.tuple());
    return make_transform(loop.list, loop.element.id, make_tuple({loop.variable()}));
  }

  Term aggregate() const {
    const Loop loop = script_.loop_over(only_bag());
    const Row row = Row::of_tuple(loop.variable());
    if (std::ranges::contains(single_column_aggregates, use_.name)) {
      const Type given = arguments_[0].type();
      if (row.terms().size() != 1 || given == Kind::bytes) {
        throw Error{
            Diagnostic{fmt::format("{} needs one field of a bag, but this is of type {}", use_.name, spell(given)),
                       span_, fmt::format("after a GROUP, write {}(bag.field)", use_.name)}};
      }
    }
    const bool takes_every_field = use_.name.starts_with(lua::aggregate_entry) && row.has_schema();
    Application application =
        apply(takes_every_field ? std::vector<Term>{std::from_range, row.terms()} : std::vector{row.at(0)});
    std::string name = application.function->bound.result.name;
    return {std::move(name), make_reduce(loop.list, loop.element.id, std::move(application), span_)};
  }

  bool is_top_by_known_field() const {
    if (arguments_.size() != 3 || arguments_[0].type() != Kind::int32 || arguments_[2].type() != Kind::list) {
      return false;
    }
    const Expr& position = *arguments_[1].expr;
    return position.kind == ExprKind::constant && position.type == Kind::int32 && !position.value.is_null();
  }

  Term top() const {
    const Term& bag = arguments_[2];
    const Loop loop = script_.loop_over(bag.expr);
    const Row row = Row::of_tuple(loop.variable());
    const int32_t position = arguments_[1].expr->value.as<int32_t>();
    if (position < 0 || (row.has_schema() && static_cast<size_t>(position) >= row.terms().size())) {
      fail_at(span_, "TOP cannot go by field {} of {}", position, spell(bag.type()));
    }
    const auto upper = [](unsigned char letter) { return static_cast<char>(std::toupper(letter)); };
    const bool least = !use_.options.empty() && std::ranges::equal(use_.options[0], std::string_view{"ASC"}, {}, upper);
    const ExprPtr sorted =
        make_sort(loop.list, loop.element.id, {row.at(static_cast<size_t>(position)).expr}, {{.descending = !least}});
    return {bag.name, head_of(sorted, make_cast(arguments_[0].expr, Kind::int64))};
  }

  Script& script_;
  Library::Use use_;
  const std::vector<Term>& arguments_;
  const Span& span_;
};

}  // namespace

Term call_builtin(Script& script, std::string name, const std::vector<Term>& arguments, const Span& span) {
  return CallBinder{script, {.name = std::move(name)}, arguments, span}.bind();
}

Term bind_call(const Scope& scope, const ast::Expr& expr) {
  Script& script = scope.script();
  if (expr.kind == ast::ExprKind::call) {
    Library::Use use =
        script.library.resolve({.name = {expr.text, expr.span}}, Library::Role::function, script.environment.settings);
    return CallBinder{script, std::move(use), scope.bind_list(expr.operands), expr.span}.bind();
  }
  const bool is_bag = expr.kind == ast::ExprKind::bag;
  if (is_bag && expr.operands.empty()) {
    return {.expr = empty_bag()};
  }
  return call_builtin(script, is_bag ? "TOBAG" : "TOMAP", scope.bind_list(expr.operands), expr.span);
}

}  // namespace trotter::pig::binding
