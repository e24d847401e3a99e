#include "lang/pig/binder/typing.hpp"

#include <algorithm>

#include "lang/pig/binder/row.hpp"

namespace trotter::pig::binding {
namespace {

/// Whether Pig gives the two types one name.
bool same_family(Type a, Type b) {
  return a.kind() == b.kind() || (a.is_untyped() && b.is_untyped()) || (a.is_tuple() && b.is_tuple());
}

bool same_width(Type a, Type b) {
  return a == Kind::tuple && b == Kind::tuple && a.fields().size() == b.fields().size();
}

Type wider_number(Type a, Type b) {
  return std::max(a.kind(), b.kind());
}

/// The bytearray that can hold any field of a tuple.
Type untyped_member(Type tuple) {
  const auto is_bytes = [](const Field& field) { return field.type == Kind::bytes; };
  return std::ranges::all_of(tuple.fields(), is_bytes) ? Kind::bytes : Kind::dynamic;
}

/// A tuple's field, a bag's tuple or a map's value, as a script sees it.
Field member(Type type, size_t position = 0) {
  switch (type.kind()) {
    case Kind::tuple: return position < type.fields().size() ? type.fields()[position] : Field{};
    case Kind::open_tuple: return {.type = untyped_member(type)};
    case Kind::list: return type.fields()[0];
    case Kind::map: return {.type = type.map_value()};
    default: return {.type = type};
  }
}

/// A type like the closed tuple, bag or map `type`, whose member at each position is `make(position)`.
template <class Make>
Type rebuild(Type type, const Make& make) {
  std::vector<Field> members;
  for (size_t i = 0; i < type.fields().size(); ++i) {
    members.push_back(make(i));
  }
  if (type == Kind::tuple) {
    return Type::tuple(std::move(members));
  }
  return type == Kind::list ? Type::list(members[0].type, members[0].name) : Type::map(members[0].type);
}

/// A type that holds the values of both as they are.
Type holding_both(Type a, Type b) {
  if (a.shape() == b.shape() && (!a.is_nested() || a == Kind::open_tuple)) {
    return a;
  }
  if (!a.is_nested() || !same_family(a, b)) {
    return Kind::dynamic;
  }
  if (a.is_tuple() &&
      !(same_width(a, b) && std::ranges::equal(a.fields(), b.fields(), same_family, &Field::type, &Field::type))) {
    return Type::open_tuple(holding_both(untyped_member(a), untyped_member(b)));
  }
  return rebuild(a, [&](size_t i) {
    const Field left = member(a, i);
    const Field right = member(b, i);
    return Field{merged_name(left.name, right.name), holding_both(left.type, right.type)};
  });
}

/// Pig converts nothing inside a branch and describes the result by the first. A constant branch is nearly always a
/// default for the other, so it gives way.
struct BranchMembers {
  bool first_is_constant;
  bool second_is_constant;

  Type operator()(Type a, Type b) const {
    if (a.is_number() && b.is_number()) {
      return wider_number(a, b);
    }
    if (a.is_untyped() != b.is_untyped()) {
      const bool typed_is_constant = a.is_untyped() ? second_is_constant : first_is_constant;
      const bool untyped_is_constant = a.is_untyped() ? first_is_constant : second_is_constant;
      return typed_is_constant && !untyped_is_constant ? Kind::dynamic : *common_type(a, b);
    }
    const auto is_named = [](const Field& field) { return !field.name.empty(); };
    if (!a.is_nested() || !same_family(a, b) ||
        (a.is_tuple() && !same_width(a, b) && std::ranges::none_of(a.fields(), is_named))) {
      return holding_both(a, b);
    }
    return rebuild(a,
                   [&](size_t i) { return Field{member(a, i).name, (*this)(member(a, i).type, member(b, i).type)}; });
  }
};

Type fill_gaps(Type declared, Type actual, bool keep_actual) {
  if (declared.is_untyped()) {
    return keep_actual || actual.is_untyped() ? actual : Kind::dynamic;
  }
  if (!declared.is_nested() || !(actual.is_untyped() || same_family(declared, actual))) {
    return declared;
  }
  if (declared == Kind::open_tuple) {
    if (actual.is_untyped()) {
      return Type::open_tuple(actual);
    }
    return keep_actual || actual == Kind::open_tuple ? actual : Type::open_tuple(untyped_member(actual));
  }
  if (keep_actual && actual == Kind::tuple && !same_width(declared, actual)) {
    fail("AS declares the tuple {}, but the value is {}", spell(declared), spell(actual));
  }
  return rebuild(declared, [&](size_t i) {
    const Field wanted = member(declared, i);
    const Field present = member(actual, i);
    return Field{keep_actual && wanted.name.empty() ? present.name : wanted.name,
                 fill_gaps(wanted.type, present.type, keep_actual)};
  });
}

}  // namespace

std::optional<Type> common_type(Type first, Type second) {
  if (same_family(first, second)) {
    return holding_both(first, second);
  }
  if (first.is_number() && second.is_number()) {
    return wider_number(first, second);
  }
  if (second.is_untyped()) {
    std::swap(first, second);
  }
  if (!first.is_untyped()) {
    return std::nullopt;
  }
  return first == Kind::bytes ? second : cast_type(second, first);
}

std::optional<Type> branch_type(const ExprPtr& first, const ExprPtr& second) {
  const Type a = first->type;
  const Type b = second->type;
  if (!a.is_nested() || !same_family(a, b)) {
    return common_type(a, b);
  }
  if (a == Kind::list && same(first, empty_bag())) {
    return b;
  }
  if (a == Kind::list && same(second, empty_bag())) {
    return a;
  }
  return BranchMembers{first->kind == ExprKind::constant, second->kind == ExprKind::constant}(a, b);
}

Type declared_type(Type declared, Type actual) {
  return fill_gaps(declared, actual, true);
}

Type cast_type(Type declared, Type actual) {
  return fill_gaps(declared, actual, false);
}

bool mentions(Type type, bool (*test)(Type)) {
  if (type == Kind::map) {
    return test(type) || mentions(type.map_value(), test);
  }
  return test(type) ||
         std::ranges::any_of(type.fields(), [&](const Field& field) { return mentions(field.type, test); });
}

std::string merged_name(const std::string& first, const std::string& second) {
  return first.empty() || (!second.empty() && has_tail(first, second)) ? second : first;
}

}  // namespace trotter::pig::binding
