#include "udf/hive/pig_bridge.hpp"

#include "udf/hive/kernels.hpp"
#include "udf/registry.hpp"

namespace trotter {
namespace {

BoundFunction bind_retype(const Call& call) {
  const Type type = call.target.value();
  return {.result = {.type = type},
          .kernel = [type](const Batch& arguments, Arena&) { return hive::retyped(arguments[0], type); },
          .cheap = true};
}

}  // namespace

void register_hive_bridge(FunctionRegistry& registry) {
  registry.add({.pig = op::retype}, {{.bind = bind_retype}});
  registry.add({.pig = hive::scalar_bridge,
                .usage = "value, ...",
                .summary = "Calls the [Hive function](hive-functions.md) that DEFINE names.",
                .example_options = "'lpad'",
                .example = "'7', 3, '0'",
                .gives = "007"},
               {});
  registry.add({.pig = hive::aggregate_bridge,
                .usage = "bag",
                .summary = "Calls the Hive aggregate that DEFINE names, with the fields of each tuple as its "
                           "arguments. A second option, such as `'(null, 0.5)'`, makes some of them constants.",
                .example_options = "'var_pop'",
                .example = "{(1),(5)}",
                .gives = "4.0"},
               {});
  registry.add({.pig = hive::table_bridge,
                .usage = "value, ...",
                .summary = "A bag of the rows of the Hive table function that DEFINE names.",
                .example_options = "'posexplode'",
                .example = "{('heron'),('egret')}",
                .gives = "{(0,heron),(1,egret)}"},
               {});
}

}  // namespace trotter
