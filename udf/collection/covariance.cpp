#include <algorithm>
#include <cmath>

#include "runtime/error.hpp"
#include "udf/collection/bag_types.hpp"
#include "udf/collection/bag_vectors.hpp"
#include "udf/core/cast.hpp"
#include "udf/registry.hpp"

namespace trotter {
namespace {

/// Plain sums, because they give the digits that Pig gives.
struct Sums {
  double count, x, y, xx, yy, xy;
};
using Statistic = double (*)(const Sums&);

double covariance(const Sums& sums) {
  return (sums.count * sums.xy - sums.x * sums.y) / (sums.count * sums.count);
}

double correlation(const Sums& sums) {
  return (sums.count * sums.xy - sums.x * sums.y) /
         std::sqrt((sums.count * sums.xx - sums.x * sums.x) * (sums.count * sums.yy - sums.y * sums.y));
}

/// Over the pairs in one row of two lists of doubles, leaving out those with a null.
Sums sum_pairs(const Vector& xs, const Vector& ys, size_t row) {
  Sums sums{};
  for (uint32_t i = 0; i < std::min(xs.range(row).size, ys.range(row).size); ++i) {
    const uint32_t x_at = xs.range(row).start + i;
    const uint32_t y_at = ys.range(row).start + i;
    if (!xs.elements().is_null(x_at) && !ys.elements().is_null(y_at)) {
      const double x = xs.elements().values<double>()[x_at];
      const double y = ys.elements().values<double>()[y_at];
      sums = {sums.count + 1, sums.x + x, sums.y + y, sums.xx + x * x, sums.yy + y * y, sums.xy + x * y};
    }
  }
  return sums;
}

Vector for_each_pair(const Batch& bags, std::span<const std::string> names, Statistic statistic, Arena& arena) {
  std::vector<Vector> columns;
  for (const Vector& bag : bags.columns) {
    columns.push_back(bag_column(bag, 0, Kind::float64, arena));
  }
  std::vector<Vector> tuples;
  for (size_t i = 0; i < columns.size(); ++i) {
    for (size_t j = i + 1; j < columns.size(); ++j) {
      const auto of_row = [&](size_t row) { return statistic(sum_pairs(columns[i], columns[j], row)); };
      const Vector fields[] = {repeat_text(names[i], bags.rows, arena), repeat_text(names[j], bags.rows, arena),
                               tabulate(Kind::float64, bags.rows, nullptr, arena, of_row)};
      tuples.push_back(cast_vector(tuples_of(fields, arena), Type::open_tuple(Kind::dynamic), arena));
    }
  }
  return with_nulls(lists_from_columns({tuples, bags.rows}, arena), any_nulls(bags, arena), arena);
}

Overload pairwise(Statistic statistic) {
  return {.bind = [statistic](const Call& call) -> BoundFunction {
    check_counts(call, 2, any_number, any_number);
    if (!call.options.empty() && call.options.size() < call.arguments.size()) {
      fail("{} is defined with {} names, but is given {} bags", call.name, call.options.size(), call.arguments.size());
    }
    const std::vector<Type> bags = bag_parameters(call);
    std::vector<std::string> names;
    for (size_t i = 0; i < bags.size(); ++i) {
      if (const Type type = field_type(call, bags[i].element(), 0); !type.is_number() && !type.is_untyped()) {
        fail("{} needs bags of numbers, not of {}", call.name, spell(type));
      }
      names.push_back(call.options.empty() ? fmt::format("var{}", i) : call.options[i]);
    }
    return {.result = {.type = Type::list(Type::open_tuple(Kind::dynamic))},
            .kernel = [=](const Batch& arguments,
                          Arena& arena) { return for_each_pair(arguments, names, statistic, arena); },
            .parameters = bags};
  }};
}

}  // namespace

void register_covariance_functions(FunctionRegistry& registry) {
  registry.add({.pig = "COR",
                .aliases = {"org.apache.pig.piggybank.evaluation.stats.COR"},
                .usage = "bag, bag, ...",
                .summary = "Gives the correlation of each pair of bags, under the names it is defined with.",
                .example = "{(1.0), (2.0), (3.0)}, {(6.0), (4.0), (2.0)}",
                .gives = "{(var0,var1,-1.0)}"},
               {pairwise(correlation)});
  registry.add({.pig = "COV",
                .aliases = {"org.apache.pig.piggybank.evaluation.stats.COV"},
                .usage = "bag, bag, ...",
                .summary = "Gives the covariance of each pair of bags, under the names it is defined with.",
                .example_options = "'x', 'y'",
                .example = "{(1.0), (3.0)}, {(2.0), (6.0)}",
                .gives = "{(x,y,2.0)}"},
               {pairwise(covariance)});
}

}  // namespace trotter
