// IN with a long list of constants, as one hash lookup.

#include "udf/hive/in_list.hpp"

#include <boost/unordered/unordered_flat_set.hpp>

#include "runtime/vector/sort_key.hpp"
#include "udf/registry.hpp"

namespace trotter::hive {
namespace {

/// `keys_of(vector, arena)` gives a span of keys that are equal exactly when the rows are.
template <class Key, class KeysOf>
Kernel lookup_kernel(const Value& list, KeysOf keys_of) {
  struct Members {
    /// These hold the text that the keys point into.
    Value list;
    Arena arena;
    boost::unordered_flat_set<Key> keys;
  };
  const auto members = std::make_shared<Members>();
  members->list = list;
  const Vector items = compact_ranges(members->list.repeat(1, members->arena), members->arena).elements();
  const auto listed = keys_of(items, members->arena);
  members->keys.insert(listed.begin(), listed.end());

  return [members, keys_of](const Batch& arguments, Arena& arena) {
    const auto keys = keys_of(arguments[0], arena);
    auto* found = arena.allocate<bool>(arguments.rows);
    for (size_t row = 0; row < arguments.rows; ++row) {
      found[row] = members->keys.contains(keys[row]);
    }
    return Vector{.type = Kind::boolean, .size = arguments.rows, .data = found, .nulls = arguments[0].nulls};
  };
}

template <class Slot>
Kernel slot_kernel(const Value& list) {
  return lookup_kernel<Slot>(
      list, [](const Vector& values, Arena&) { return std::span{values.values<Slot>(), values.size}; });
}

Kernel in_list_kernel(Kind kind, const Value& list) {
  switch (kind) {
    case Kind::int32: return slot_kernel<int32_t>(list);
    case Kind::int64: return slot_kernel<int64_t>(list);
    case Kind::string: return slot_kernel<std::string_view>(list);
    default:
      return lookup_kernel<std::string_view>(
          list, [](const Vector& values, Arena& arena) { return sort_keys(values, arena); });
  }
}

BoundFunction bind_in_list(const Call& call) {
  return {.result = {.type = Kind::boolean},
          .kernel = in_list_kernel(call.arguments[0].type.kind(), *call.arguments[1].constant),
          .cheap = true};
}

}  // namespace

void register_in_list(FunctionRegistry& registry) {
  registry.add({.hive = ops::in_list}, {{.bind = bind_in_list}});
}

}  // namespace trotter::hive
