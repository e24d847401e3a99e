#include "udf/registry.hpp"

#include <algorithm>
#include <array>

#include "runtime/error.hpp"
#include "udf/core/operations.hpp"

namespace trotter {
namespace {

constexpr std::array widening{Kind::int32, Kind::int64, Kind::float32, Kind::float64};

/// What a bytearray would best be read as. A double loses the least of a number.
constexpr std::array bytearray_preference{Kind::bytes, Kind::dynamic, Kind::float64, Kind::string,
                                          Kind::int64, Kind::int32,   Kind::float32};

std::optional<size_t> cast_cost(Type from, Type to) {
  const auto place = [](const auto& kinds, Type type) -> size_t {
    return std::ranges::find(kinds, type.kind()) - kinds.begin();
  };
  if (from.is_untyped()) {
    return widening.size() + place(bytearray_preference, to);
  }
  if (place(widening, from) < place(widening, to) && place(widening, to) < widening.size()) {
    return place(widening, to) - place(widening, from);
  }
  return std::nullopt;
}

Type parameter_at(const Overload& overload, size_t position) {
  return (*overload.parameters)[std::min(position, overload.parameters->size() - 1)];
}

std::optional<size_t> overload_cost(const Overload& overload, std::span<const Argument> arguments,
                                    const Coercion& coercion) {
  if (!overload.parameters) {
    return ~0UZ;
  }
  const size_t wanted = overload.parameters->size();
  if (overload.variadic ? arguments.size() < wanted : arguments.size() != wanted) {
    return std::nullopt;
  }
  size_t total = 0;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Type parameter = parameter_at(overload, i);
    const auto cost = arguments[i].type.shape() == parameter.shape() ? 0 : coercion.cost(arguments[i].type, parameter);
    if (!cost) {
      return std::nullopt;
    }
    total += *cost;
  }
  return total;
}

std::string spell_list(std::span<const Type> types, const Coercion& coercion) {
  std::string text;
  for (const Type type : types) {
    text += (text.empty() ? "" : ", ") + coercion.spell(type);
  }
  return text;
}

[[noreturn]] void refuse(const FunctionEntry& entry, const Call& call, const Coercion& coercion) {
  std::vector<Type> given;
  for (const Argument& argument : call.arguments) {
    given.push_back(argument.type);
  }
  std::string forms;
  for (const Overload& overload : entry.overloads) {
    forms += fmt::format("{}({}{})", forms.empty() ? "" : " or ", spell_list(*overload.parameters, coercion),
                         overload.variadic ? ", ..." : "");
  }
  const std::string_view bag = entry.aggregate && entry.info.hive.empty() ? "a bag of " : "";
  throw Error{Diagnostic{.message = fmt::format("{} cannot take {}({})", call.name, bag, spell_list(given, coercion)),
                         .hint = fmt::format("it takes {}{}", bag, forms)}};
}

}  // namespace

FunctionRegistry::FunctionRegistry() : coercion_{cast_cost, op::cast, spell} {}

void FunctionRegistry::add(FunctionInfo info, std::vector<Overload> overloads) {
  insert({std::move(info), std::move(overloads)});
}

void FunctionRegistry::add_aggregate(FunctionInfo info, std::vector<Overload> overloads) {
  insert({std::move(info), std::move(overloads), true});
}

void FunctionRegistry::insert(FunctionEntry entry) {
  const FunctionEntry& kept = entries_.emplace_back(std::move(entry));
  const auto name_it = [&](std::string_view name) {
    if (!by_name_.emplace(name, &kept).second) {
      internal_error(fmt::format("two functions are named {}", name));
    }
  };
  name_it(kept.info.hive.empty() ? kept.info.pig : kept.info.hive);
  std::ranges::for_each(kept.info.aliases, name_it);
}

// What follows an `@` is for the entry itself: it says which of the user's Lua functions is meant.
const FunctionEntry* FunctionRegistry::find(std::string_view name) const {
  const auto found = by_name_.find(name.substr(0, name.find('@')));
  return found == by_name_.end() ? nullptr : found->second;
}

BoundFunction FunctionRegistry::bind(const Call& call) const {
  const FunctionEntry* entry = find(call.name);
  if (entry == nullptr) {
    fail("there is no function '{}'", call.name);
  }
  const Overload* best = nullptr;
  size_t least = 0;
  for (const Overload& overload : entry->overloads) {
    if (const auto cost = overload_cost(overload, call.arguments, coercion_);
        cost && (best == nullptr || *cost < least)) {
      best = &overload;
      least = *cost;
    }
  }
  if (best == nullptr) {
    refuse(*entry, call, coercion_);
  }
  BoundFunction bound = best->bind(call);
  for (size_t i = bound.parameters.size(); i < call.arguments.size(); ++i) {
    bound.parameters.push_back(best->parameters ? parameter_at(*best, i) : call.arguments[i].type);
  }
  return bound;
}

}  // namespace trotter
