#include "udf/core/cast.hpp"

#include <algorithm>

#include "runtime/dynamic.hpp"
#include "runtime/error.hpp"
#include "runtime/text/value_text.hpp"
#include "runtime/vector/visit.hpp"
#include "udf/core/cast_parts.hpp"
#include "udf/core/nested_text.hpp"
#include "udf/core/operations.hpp"
#include "udf/registry.hpp"

namespace trotter {
namespace {

bool can_cast_tuple(Type from, Type to) {
  const auto sources = from.fields();
  const auto targets = to.fields();
  const bool from_open = from == Kind::open_tuple;
  const bool to_open = to == Kind::open_tuple;
  if (!from_open && !to_open && targets.size() > sources.size()) {
    return false;
  }
  for (size_t index = 0; index < (to_open ? sources : targets).size(); ++index) {
    if (!can_cast(sources[from_open ? 0 : index].type, targets[to_open ? 0 : index].type)) {
      return false;
    }
  }
  return true;
}

bool holds_datetime(Type type) {
  return type == Kind::datetime || std::ranges::any_of(type.fields(), holds_datetime, &Field::type);
}

bool is_cheap(Kind from, Kind to) {
  const auto is_simple = [](Kind kind) { return kind == Kind::boolean || is_machine_number(kind); };
  const auto is_text = [](Kind kind) { return kind == Kind::string || kind == Kind::bytes; };
  return (is_simple(to) && (is_fixed(from) || is_text(from))) || (is_text(to) && is_plain_text(from));
}

BoundFunction bind_cast(const Call& call) {
  const Type from = call.arguments.at(0).type;
  const Type to = call.target.value();
  if (!can_cast(from, to)) {
    fail("cannot cast {} to {}", spell(from), spell(to));
  }
  Zone zone = utc_zone;
  if (holds_datetime(to)) {
    zone = call.environment ? default_zone(call.environment->settings) : default_zone({});
  }
  return {
      .result = {.type = to},
      .kernel = [to, zone](const Batch& arguments, Arena& arena) { return cast_vector(arguments[0], to, arena, zone); },
      .cheap = is_cheap(from.kind(), to.kind())};
}

}  // namespace

namespace casts {

Vector cast(const Vector& vector, Type to, const Context& context, OtherWidth other_width) {
  const Type from = vector.type;
  if (from.shape() == to.shape()) {
    Vector renamed = vector;
    renamed.type = to;
    return renamed;
  }
  if (to == Kind::dynamic) {
    return to_dynamic(vector, context.arena);
  }
  if (to == Kind::bytes) {
    return to_text(vector, context.arena);
  }
  if (to == Kind::string) {
    return cast_text(to_text(vector, context.arena), Kind::string, context);
  }
  if (from == Kind::dynamic) {
    return cast_dynamic(vector, to, context);
  }
  if (to.is_nested()) {
    return from == Kind::bytes ? cast(parse_nested_text(vector, to, context.arena), to, context)
                               : cast_members(vector, to, context, other_width);
  }
  const bool from_text = from == Kind::bytes || from == Kind::string;
  return from_text ? cast_text(vector, to.kind(), context) : cast_number(vector, to.kind(), context);
}

}  // namespace casts

bool can_cast(Type from, Type to) {
  if (from.shape() == to.shape() || to.is_untyped() || from == Kind::dynamic) {
    return true;
  }
  if (from == Kind::bytes) {
    return !to.is_nested() || can_cast(nested_text_type(to), to);
  }
  if (from.is_tuple() && to.is_tuple()) {
    return can_cast_tuple(from, to);
  }
  if (from.is_nested() || to.is_nested()) {
    return from.kind() == to.kind() && can_cast(from.element(), to.element());
  }
  return !(from == Kind::boolean && to == Kind::datetime) && !(from == Kind::datetime && to == Kind::boolean);
}

Vector cast_vector(const Vector& vector, Type to, Arena& arena, uint16_t default_zone) {
  Vector result = casts::cast(vector, to, {.arena = arena, .zone = default_zone});
  result.constant = vector.constant;
  return result;
}

void register_cast(FunctionRegistry& registry) {
  registry.add({.pig = op::cast}, {{.bind = bind_cast}});
}

}  // namespace trotter
