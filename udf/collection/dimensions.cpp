#include <algorithm>

#include "runtime/error.hpp"
#include "udf/collection/bag_types.hpp"
#include "udf/collection/bag_vectors.hpp"
#include "udf/core/cast.hpp"
#include "udf/registry.hpp"

namespace trotter {
namespace {

/// One grouping of the dimensions: a bit for each that is totalled over, with the last dimension lowest.
using Totals = uint64_t;

constexpr size_t most_cube_dimensions = 20;
constexpr size_t most_rollup_dimensions = 63;

bool holds_text(Type type) {
  return type == Kind::string || type.is_untyped();
}

/// Null means a total, so a null in the data must become something else.
Vector nulls_as_unknown(const Vector& values, Arena& arena) {
  if (!values.nulls || !std::ranges::contains(std::span{values.nulls, values.size}, 1)) {
    return values;
  }
  if (!holds_text(values.type)) {
    fail("a null dimension of type {} cannot become 'unknown': cast it to chararray, or filter out the nulls",
         spell(values.type));
  }
  const Vector choices[] = {values, cast_vector(repeat_text("unknown", values.size, arena), values.type, arena)};
  return choose_columns({choices, values.size}, arena, [&](size_t row) { return values.is_null(row); });
}

Vector dimensions(const Batch& arguments, std::span<const Totals> groupings, const std::optional<std::string>& marker,
                  Arena& arena) {
  const size_t rows = arguments.rows;
  const size_t count = groupings.size();
  std::vector<Vector> fields;
  for (const Vector& values : arguments.columns) {
    const Totals bit = Totals{1} << (arguments.columns.size() - 1 - fields.size());
    const Vector total =
        marker ? cast_vector(repeat_text(*marker, 1, arena), values.type, arena) : null_vector(values.type, 1, arena);
    const Vector parts[] = {nulls_as_unknown(values, arena), total};
    fields.push_back(gather(concatenate(parts, arena), rows * count, arena,
                            [&](size_t i) { return groupings[i % count] & bit ? rows : i / count; }));
  }
  const auto ranges = arena.allocate_span<Range>(rows);
  for (size_t row = 0; row < rows; ++row) {
    ranges[row] = {static_cast<uint32_t>(row * count), static_cast<uint32_t>(count)};
  }
  return lists_of(ranges, nullptr, tuples_of(fields, arena), arena);
}

/// `next` gives the grouping after one. The first totals nothing, and the last everything.
Overload dimensions_by(Totals (*next)(Totals), size_t most) {
  return {.bind = [=](const Call& call) {
    check_counts(call, 1, most, 1);
    std::vector<Totals> groupings;
    for (Totals totals = 0; totals >> call.arguments.size() == 0; totals = next(totals)) {
      groupings.push_back(totals);
    }
    const auto marker = call.options.empty() ? std::nullopt : std::optional{call.options[0]};
    BoundFunction bound;
    std::vector<Field> fields;
    for (const Argument& argument : call.arguments) {
      fields.push_back({argument.name, marker && !holds_text(argument.type) ? Kind::dynamic : argument.type});
      bound.parameters.push_back(fields.back().type);
    }
    bound.result = {"dimensions", Type::bag(std::move(fields))};
    bound.kernel = [=](const Batch& arguments, Arena& arena) {
      return dimensions(arguments, groupings, marker, arena);
    };
    return bound;
  }};
}

}  // namespace

void register_dimension_functions(FunctionRegistry& registry) {
  registry.add({.pig = "CubeDimensions",
                .usage = "dimension, ...",
                .summary = "Gives a bag with every way of replacing dimensions by null, or by the text that it is "
                           "defined with.",
                .example_options = "'*'",
                .example = "'a', 'b'",
                .gives = "{(a,b),(a,*),(*,b),(*,*)}"},
               {dimensions_by([](Totals totals) { return totals + 1; }, most_cube_dimensions)});
  registry.add({.pig = "RollupDimensions",
                .usage = "dimension, ...",
                .summary = "Gives a bag in which ever more of the last dimensions are replaced by null, or by the text "
                           "that it is defined with.",
                .example = "'a', 'b'",
                .gives = "{(a,b),(a,),(,)}"},
               {dimensions_by([](Totals totals) { return totals * 2 + 1; }, most_rollup_dimensions)});
}

}  // namespace trotter
