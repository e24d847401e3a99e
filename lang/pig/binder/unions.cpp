// UNION, by position and by name.

#include <algorithm>

#include "lang/pig/binder/statements.hpp"
#include "lang/pig/binder/typing.hpp"

namespace trotter::pig::binding {
namespace {

/// One field of the result, and what each input gives it. An input that lacks the field has no expression.
struct MergedField {
  Field field;
  std::vector<ExprPtr> sources;

  MergedField(const Term& term, size_t input, size_t inputs) : field{term.name, term.type()}, sources(inputs) {
    sources[input] = term.expr;
  }

  void add(const Term& term, size_t input) {
    const std::optional<Type> type = common_type(field.type, term.type());
    if (!type) {
      fail("UNION cannot put {} and {} in one field{}", spell(field.type), spell(term.type()),
           field.name.empty() ? "" : ", " + quote(field.name));
    }
    field = {merged_name(field.name, term.name), *type};
    sources[input] = term.expr;
  }
};

std::vector<MergedField> merge_by_position(const std::vector<Row>& rows) {
  std::vector<MergedField> merged;
  for (const Term& term : rows[0].terms()) {
    const size_t position = merged.size();
    merged.emplace_back(term, 0, rows.size());
    for (size_t i = 1; i < rows.size(); ++i) {
      merged.back().add(rows[i].terms()[position], i);
    }
  }
  return merged;
}

/// The field that `name` stands for, or else the one whose name is the end of it.
std::optional<size_t> find_namesake(const Row& row, const std::string& name) {
  std::optional<size_t> found = row.find(name, {});
  if (found) {
    return found;
  }
  for (size_t i = 0; i < row.terms().size(); ++i) {
    if (has_tail(name, row.at(i).name)) {
      if (found) {
        fail("UNION ONSCHEMA could pair '{}' with '{}' or '{}'", name, row.at(*found).name, row.at(i).name);
      }
      found = i;
    }
  }
  return found;
}

std::vector<MergedField> merge_by_name(const std::vector<Row>& rows) {
  std::vector<MergedField> merged;
  for (size_t i = 0; i < rows.size(); ++i) {
    const std::vector<Term>& terms = rows[i].terms();
    std::vector<bool> paired(terms.size());
    for (MergedField& known : merged) {
      if (const std::optional<size_t> namesake = find_namesake(rows[i], known.field.name)) {
        if (paired[*namesake]) {
          fail("UNION ONSCHEMA could pair '{}' with several fields", terms[*namesake].name);
        }
        paired[*namesake] = true;
        known.add(terms[*namesake], i);
      }
    }
    for (size_t k = 0; k < terms.size(); ++k) {
      if (!paired[k]) {
        merged.emplace_back(terms[k], i, rows.size());
      }
    }
  }
  return merged;
}

void check_named(const Row& row, const ast::Input& written) {
  if (std::ranges::any_of(row.terms(), &std::string::empty, &Term::name)) {
    fail_at(written.alias.span, "UNION ONSCHEMA needs a name for every field, but this input has {}",
            row.has_schema() ? fmt::format("the schema {{{}}}", spell(row.schema())) : "no schema");
  }
}

/// Makes every row an open tuple of one type.
void drop_schemas(std::vector<Row>& rows) {
  const bool plain = std::ranges::all_of(rows, [](const Row& row) { return row.untyped_element() == Kind::bytes; });
  for (Row& row : rows) {
    row = Row::of_tuple(row.open_tuple(plain ? Kind::bytes : Kind::dynamic));
  }
}

}  // namespace

Relation bind(Script& script, const ast::Union& merge, const ast::Operator& op) {
  const std::vector<Relation> inputs = bind_inputs(script, merge.inputs);
  std::vector<Row> rows;
  for (const Relation& input : inputs) {
    if (merge.on_schema) {
      check_named(input.row, merge.inputs[rows.size()]);
    }
    rows.push_back(input.row);
  }
  const bool ragged = !merge.on_schema && std::ranges::any_of(rows, [&](const Row& row) {
    return !row.has_schema() || row.terms().size() != rows[0].terms().size();
  });
  if (ragged) {
    drop_schemas(rows);
  }

  plan::Union node;
  for (const Relation& input : inputs) {
    node.inputs.push_back({input.node});
  }
  std::vector<Term> terms;
  for (const auto& [field, sources] : merge.on_schema ? merge_by_name(rows) : merge_by_position(rows)) {
    node.columns.push_back({script.plan.new_column(), field.type});
    terms.push_back({field.name, make_column(node.columns.back()), ragged});
    for (size_t i = 0; i < inputs.size(); ++i) {
      node.inputs[i].values.push_back(sources[i] ? script.cast(sources[i], field.type, op.span) : null_of(field.type));
    }
  }
  return {script.plan.add(std::move(node)), Row{std::move(terms)}};
}

}  // namespace trotter::pig::binding
