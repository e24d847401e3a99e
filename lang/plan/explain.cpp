#include "lang/plan/explain.hpp"

#include <fmt/ranges.h>

#include "lang/plan/overloaded.hpp"
#include "lang/plan/plan.hpp"
#include "lang/plan/structure.hpp"

namespace trotter::plan {
namespace {

template <class Items, class Show>
std::string list(const Items& items, Show&& show) {
  std::vector<std::string> texts;
  for (const auto& item : items) {
    texts.push_back(show(item));
  }
  return fmt::format("{}", fmt::join(texts, ", "));
}

std::string list(const std::vector<ExprPtr>& exprs) {
  return list(exprs, [](const ExprPtr& expr) { return to_string(expr); });
}

std::string name(ColumnId id) {
  return fmt::format("#{}", static_cast<uint32_t>(id));
}

std::string names(const std::vector<Column>& columns) {
  return list(columns, [](const Column& column) { return name(column.id); });
}

std::string show(const Assignment& assignment) {
  return name(assignment.id) + " = " + to_string(assignment.expr);
}

std::string show(const std::vector<ColumnId>& ids, const std::vector<ScanField>& fields) {
  return list(fields, [&](const ScanField& field) {
    return name(ids[&field - fields.data()]) +
           (field.position == ScanField::whole_row ? " = *" : fmt::format(" = ${}", field.position));
  });
}

std::string show(const Aggregate::Input& input) {
  return fmt::format("by ({}) [{}]", list(input.keys), list(input.measures, [](const Aggregate::Measure& measure) {
                       return fmt::format("{} = {}({}){}", name(measure.id), measure.aggregate.function->name,
                                          list(measure.aggregate.args),
                                          measure.filter ? " where " + to_string(measure.filter) : "");
                     }));
}

std::string show(const Sort& sort) {
  const std::string keys = list(sort.keys, [&](const ExprPtr& key) {
    const size_t position = &key - sort.keys.data();
    return to_string(key) + (position < sort.orders.size() && sort.orders[position].descending ? " desc" : "");
  });
  return fmt::format("Sort ({}){}{}", keys, sort.limit ? " limit " + to_string(sort.limit) : "",
                     sort.number ? " numbered " + name(*sort.number) : "");
}

std::string describe(const Node& node) {
  constexpr std::string_view join_kinds[] = {"inner", "left", "right", "full", "semi", "anti"};
  const auto show_each = [](const auto& item) { return show(item); };
  return std::visit(
      Overloaded{
          [](const Scan& scan) {
            return fmt::format("Scan {} {}: {}", scan.format.name, list(scan.locations, quote),
                               show(scan.ids, scan.fields));
          },
          [](const OneRow&) { return std::string{"OneRow"}; },
          [&](const Compute& compute) { return "Compute " + list(compute.assignments, show_each); },
          [](const Filter& filter) { return "Filter " + to_string(filter.condition); },
          [](const Unnest& unnest) { return "Unnest " + show({unnest.element.id, unnest.list}); },
          [&](const Aggregate& aggregate) {
            return fmt::format("Aggregate ({}) {}", names(aggregate.keys), list(aggregate.inputs, show_each));
          },
          [&](const Join& join) {
            return fmt::format("Join {} ({}) = ({}){}, holding the {}", join_kinds[static_cast<size_t>(join.kind)],
                               list(join.left_keys), list(join.right_keys),
                               join.condition ? " and " + to_string(join.condition) : "",
                               join.build_left ? "left" : "right");
          },
          [](const Sort& sort) { return show(sort); },
          [](const Union& rows) {
            return fmt::format("Union ({}) = {}", names(rows.columns), list(rows.inputs, [](const Union::Input& input) {
                                 return "(" + list(input.values) + ")";
                               }));
          },
          [](const Stream& stream) {
            return fmt::format("Stream ({}) through {}: {}", list(stream.rows.values), quote(stream.command.text),
                               show(stream.ids, stream.fields));
          },
          [](const Scalar& scalar) { return "Scalar " + show(scalar.value); },
          [](const Output& output) {
            const bool stored = output.target == Output::Target::files;
            return fmt::format("Output ({}){}", list(output.rows.values),
                               stored ? " into " + quote(output.store.folder) : "");
          },
      },
      node);
}

}  // namespace

std::string explain(const Plan& plan, const std::vector<NodeId>& roots) {
  const Graph graph{plan, roots};
  std::map<NodeId, size_t> numbers;
  std::string text;
  for (const NodeId id : graph.order()) {
    const std::string from = list(inputs(plan[id]), [&](NodeId input) { return std::to_string(numbers.at(input)); });
    numbers.emplace(id, numbers.size() + 1);
    text += fmt::format("{}{}: {}\n", numbers.size(), from.empty() ? "" : " from " + from, describe(plan[id]));
  }
  return text;
}

}  // namespace trotter::plan
