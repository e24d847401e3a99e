#include "runtime/error.hpp"
#include "udf/collection/bag_types.hpp"
#include "udf/collection/bag_vectors.hpp"
#include "udf/registry.hpp"

// Bags side by side. The result has as many tuples as the first bag.

namespace trotter {
namespace {

Vector stitch(const Batch& bags, Arena& arena) {
  const Vector first = compact_ranges(bags[0], arena);
  const Rows owners = element_owners(first, arena);
  std::vector<Vector> tuples{first.elements()};
  for (const Vector& other : bags.columns.subspan(1)) {
    tuples.push_back(gather(other.elements(), owners.size(), arena, [&](size_t tuple) {
      const size_t place = tuple - first.range(owners[tuple]).start;
      const Range range = other.range(owners[tuple]);
      return place < range.size ? range.start + place : no_row;
    }));
  }
  return with_elements(first, stitch_tuples(tuples, arena), arena);
}

Vector zip(const Batch& bags, Arena& arena) {
  for (const Vector& other : bags.columns) {
    for (size_t row = 0; row < bags.rows; ++row) {
      if (other.range(row).size < bags[0].range(row).size) {
        fail("the first bag of ZipBags must be the shortest, but it has {} tuples and another has {}",
             bags[0].range(row).size, other.range(row).size);
      }
    }
  }
  return stitch(bags, arena);
}

Overload side_by_side(const char* result_name, Vector (*kernel)(const Batch&, Arena&)) {
  return {.bind = [=](const Call& call) -> BoundFunction {
    check_counts(call, 1, any_number);
    const std::vector<Type> bags = bag_parameters(call);
    std::vector<Type> tuples;
    for (const Type bag : bags) {
      tuples.push_back(bag.element());
    }
    return {.result = {result_name, Type::list(stitched_type(tuples))}, .kernel = kernel, .parameters = bags};
  }};
}

}  // namespace

void register_stitch_functions(FunctionRegistry& registry) {
  registry.add({.pig = "org.apache.pig.piggybank.evaluation.Stitch",
                .usage = "bag, ...",
                .summary = "Extends each tuple of the first bag with those in the same place in the others.",
                .example = "{('a'), ('b')}, {(1), (2)}",
                .gives = "{(a,1),(b,2)}"},
               {side_by_side("stitched", stitch)});
  registry.add({.pig = "datafu.pig.bags.ZipBags",
                .usage = "bag, ...",
                .summary = "Extends each tuple of the first bag with those in the same place in the others, none of "
                           "which may be shorter.",
                .example = "{(1, 2), (3, 4)}, {(7, 8), (9, 10), (11, 12)}",
                .gives = "{(1,2,7,8),(3,4,9,10)}"},
               {side_by_side("zipped", zip)});
}

}  // namespace trotter
