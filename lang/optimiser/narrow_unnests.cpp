#include "lang/optimiser/rules.hpp"
#include "udf/core/operations.hpp"
#include "udf/core/zip.hpp"

namespace trotter::plan {
namespace {

/// The element that `expr` takes a field of, if it is one of `elements`.
template <class T>
T* element_of_field(const Expr& expr, std::map<ColumnId, T>& elements) {
  if (!expr.calls(op::field) || expr.args[0]->kind != ExprKind::column) {
    return nullptr;
  }
  const auto found = elements.find(expr.args[0]->column);
  return found == elements.end() ? nullptr : &found->second;
}

struct Element {
  /// For each field that is used, its new place.
  std::map<int32_t, size_t> places;
  ExprPtr narrowed;
};

/// Keeps only the lists whose elements are used, or else one that says how many rows there are.
ExprPtr narrow_zip(const Expr& zip, Element& element) {
  std::vector<ExprPtr> lists;
  for (auto& [position, place] : element.places) {
    place = lists.size();
    lists.push_back(zip.args[position]);
  }
  return make_op(op::zip, lists.empty() ? std::vector{zip.args[0]} : lists);
}

ExprPtr narrow_list(Plan& plan, const Unnest& unnest, Element& element) {
  const bool keeps_null = unnest.list->calls(op::null_as_element);
  const Column variable{plan.new_column(), unnest.element.type};
  std::vector<ExprPtr> fields;
  for (auto& [position, place] : element.places) {
    place = fields.size();
    fields.push_back(make_field(make_column(variable), position));
  }
  const ExprPtr list = make_transform(keeps_null ? unnest.list->args[0] : unnest.list, variable.id, make_tuple(fields));
  return keeps_null ? make_op(op::null_as_element, {list}) : list;
}

}  // namespace

/// When only some fields of an unnested tuple are read, the list is first cut down to those.
void narrow_unnests(Plan& plan, const Graph& graph) {
  bool dropped_lists = false;
  std::map<ColumnId, Element> elements;
  for (const NodeId id : graph.order()) {
    rewrite_node(plan[id], [&](const ExprPtr& expr) -> ExprPtr {
      if (Element* element = element_of_field(*expr, elements)) {
        element->places[expr->args[1]->value.as<int32_t>()];
        return expr;
      }
      if (expr->kind == ExprKind::column) {
        elements.erase(expr->column);
      }
      return nullptr;
    });
    if (const auto* unnest = plan.get_if<Unnest>(id); unnest && unnest->element.type.is_tuple()) {
      elements[unnest->element.id];
    }
  }
  for (const NodeId id : graph.order()) {
    rewrite_node(plan[id], [&](const ExprPtr& expr) -> ExprPtr {
      const Element* element = element_of_field(*expr, elements);
      return element && element->narrowed
                 ? make_field(element->narrowed, element->places.at(expr->args[1]->value.as<int32_t>()))
                 : nullptr;
    });
    auto* unnest = plan.get_if<Unnest>(id);
    if (unnest && elements.contains(unnest->element.id)) {
      Element& element = elements[unnest->element.id];
      if (unnest->element.type.is_ranged() || element.places.size() < unnest->element.type.fields().size()) {
        const ExprPtr before = unnest->list;
        const bool zips = before->calls(op::zip);
        unnest->list = zips ? narrow_zip(*before, element) : narrow_list(plan, *unnest, element);
        unnest->element = {plan.new_column(), unnest->list->type.element()};
        element.narrowed = make_column(unnest->element);
        dropped_lists |= zips && unnest->list->args.size() < before->args.size();
      }
    }
  }
  // What only those lists read may come from another zip, as when one window follows another.
  if (dropped_lists) {
    prune_columns(plan, graph);
    narrow_unnests(plan, graph);
  }
}

}  // namespace trotter::plan
