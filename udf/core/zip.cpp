#include "udf/core/zip.hpp"

#include "udf/registry.hpp"

namespace trotter {
namespace {

BoundFunction bind_zip(const Call& call) {
  std::vector<Field> fields;
  for (const Argument& list : call.arguments) {
    fields.push_back({.type = list.type.element()});
  }
  const Type type = Type::bag(std::move(fields));
  return {.result = {.type = type}, .kernel = [type](const Batch& lists, Arena& arena) {
            const auto columns = arena.allocate_span<Vector>(lists.columns.size());
            Vector compact;
            for (size_t i = 0; i < columns.size(); ++i) {
              compact = compact_ranges(lists[i], arena);
              columns[i] = compact.elements();
            }
            const Vector tuples = tuple_vector(type.element(), columns, columns[0].size, arena);
            return ranged_vector(type, {compact.values<Range>(), compact.size}, nullptr, tuples, arena);
          }};
}

}  // namespace

void register_zip(FunctionRegistry& registry) {
  registry.add({.pig = op::zip}, {{.bind = bind_zip}});
}

}  // namespace trotter
