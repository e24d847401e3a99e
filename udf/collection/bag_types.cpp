#include "udf/collection/bag_types.hpp"

#include <algorithm>

#include "runtime/error.hpp"
#include "runtime/text/number_text.hpp"
#include "udf/string/letter_case.hpp"

namespace trotter {
namespace {

[[noreturn]] void refuse(const Call& call, size_t index, std::string_view wanted) {
  fail("argument {} of {} must be {}, not {}", index + 1, call.name, wanted, spell(call.arguments[index].type));
}

/// The argument's own type if it `fits`, or `for_bytearray`.
Type parameter(const Call& call, size_t index, bool fits, Type for_bytearray, std::string_view wanted) {
  const Type type = call.arguments[index].type;
  if (!fits && !type.is_untyped()) {
    refuse(call, index, wanted);
  }
  return fits ? type : for_bytearray;
}

const Value& constant(const Call& call, size_t index, Kind kind) {
  const auto& value = call.arguments[index].constant;
  if (!value || value->is_null() || value->type() != kind) {
    fail("argument {} of {} must be a constant {}", index + 1, call.name, spell(kind));
  }
  return *value;
}

}  // namespace

void check_counts(const Call& call, size_t least, size_t most, size_t most_options) {
  if (const size_t given = call.arguments.size(); given < least || given > most) {
    const size_t limit = given < least ? least : most;
    const char* bound = given < least ? "at least " : "at most ";
    fail("{} takes {}{} argument{}, not {}", call.name, least == most ? "" : bound, limit, limit == 1 ? "" : "s",
         given);
  }
  if (call.options.size() > most_options) {
    fail("{} is defined with too many constructor arguments: it takes {}", call.name, most_options);
  }
}

Type bag_parameter(const Call& call, size_t index) {
  const Type type = call.arguments[index].type;
  return parameter(call, index, type == Kind::list, Type::list(Type::open_tuple(type)), "a bag");
}

Type tuple_parameter(const Call& call, size_t index) {
  const Type type = call.arguments[index].type;
  return parameter(call, index, type.is_tuple(), Type::open_tuple(type), "a tuple");
}

Type map_parameter(const Call& call, size_t index) {
  const Type type = call.arguments[index].type;
  return parameter(call, index, type == Kind::map, Type::map(type), "a map");
}

std::vector<Type> bag_parameters(const Call& call) {
  std::vector<Type> bags;
  for (size_t i = 0; i < call.arguments.size(); ++i) {
    bags.push_back(bag_parameter(call, i));
  }
  return bags;
}

Type int_parameter(const Call& call, size_t index) {
  const Type type = call.arguments[index].type;
  if (type != Kind::int32 && type != Kind::int64 && !type.is_untyped()) {
    refuse(call, index, "an int");
  }
  return Kind::int32;
}

Type string_parameter(const Call& call, size_t index) {
  return parameter(call, index, call.arguments[index].type == Kind::string, Kind::string, "a chararray");
}

std::vector<Type> argument_types(const Call& call) {
  std::vector<Type> types;
  for (const Argument& argument : call.arguments) {
    types.push_back(argument.type);
  }
  return types;
}

int32_t constant_int(const Call& call, size_t index) {
  return constant(call, index, Kind::int32).as<int32_t>();
}

std::string_view constant_text(const Call& call, size_t index) {
  return constant(call, index, Kind::string).as<std::string_view>();
}

bool is_blank_constant(const Argument& argument) {
  if (!argument.constant) {
    return false;
  }
  if (argument.constant->is_null()) {
    return argument.type.is_untyped();
  }
  Arena arena;
  return argument.type == Kind::list && argument.constant->repeat(1, arena).range(0).size == 0;
}

int32_t int_option(const Call& call, size_t index, int32_t otherwise) {
  if (index >= call.options.size()) {
    return otherwise;
  }
  const auto number = parse_java<int32_t>(call.options[index]);
  if (!number) {
    fail("constructor argument {} of {} must be a whole number, not {}", index + 1, call.name,
         quote(call.options[index]));
  }
  return *number;
}

std::string word_option(const Call& call, size_t index, std::string_view otherwise) {
  Arena arena;
  return std::string{lower_case(arena.copy(index < call.options.size() ? call.options[index] : otherwise), arena)};
}

Type field_type(const Call& call, Type tuple, size_t position) {
  if (tuple == Kind::open_tuple) {
    return tuple.element();
  }
  if (position >= tuple.fields().size()) {
    fail("{} needs field ${}, but the tuples are {}", call.name, static_cast<int32_t>(position), spell(tuple));
  }
  return tuple.fields()[position].type;
}

Type open_type(std::span<const Type> tuples) {
  const bool plain = std::ranges::all_of(tuples, [](Type tuple) {
    return std::ranges::all_of(tuple.fields(), [](const Field& field) { return field.type == Kind::bytes; });
  });
  return Type::open_tuple(plain ? Kind::bytes : Kind::dynamic);
}

Type stitched_type(std::span<const Type> tuples) {
  std::vector<Field> fields;
  for (const Type tuple : tuples) {
    if (tuple == Kind::open_tuple) {
      return open_type(tuples);
    }
    fields.insert(fields.end(), tuple.fields().begin(), tuple.fields().end());
  }
  return Type::tuple(std::move(fields));
}

Type common_type(Type first, Type second, Mixing mixing) {
  if (first.shape() == second.shape()) {
    return first;
  }
  if (first == Kind::tuple && second == Kind::tuple && first.fields().size() == second.fields().size()) {
    std::vector<Field> fields{first.fields().begin(), first.fields().end()};
    for (size_t i = 0; i < fields.size(); ++i) {
      fields[i].type = common_type(fields[i].type, second.fields()[i].type, mixing);
    }
    return Type::tuple(std::move(fields));
  }
  if (first.is_tuple() && second.is_tuple()) {
    return open_type({{first, second}});
  }
  if (first == Kind::list && second == Kind::list) {
    return Type::list(common_type(first.element(), second.element(), mixing), first.fields()[0].name);
  }
  if (first == Kind::map && second == Kind::map) {
    return Type::map(common_type(first.map_value(), second.map_value(), mixing));
  }
  const bool narrower = first.is_number() && second.is_number() && second.kind() < first.kind();
  const bool adapts = narrower || (second.is_untyped() && !first.is_untyped());
  return mixing == Mixing::prefer_first && adapts ? first : Type{Kind::dynamic};
}

Type common_type(const Call& call, std::span<const Type> types, Mixing mixing) {
  std::optional<Type> common;
  for (size_t i = 0; i < types.size(); ++i) {
    if (!is_blank_constant(call.arguments[i])) {
      common = common_type(common.value_or(types[i]), types[i], mixing);
    }
  }
  return common.value_or(types[0]);
}

}  // namespace trotter
