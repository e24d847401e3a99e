#include <utility>

#include "runtime/error.hpp"
#include "udf/collection/bag_types.hpp"
#include "udf/collection/bag_vectors.hpp"
#include "udf/collection/window.hpp"
#include "udf/core/cast.hpp"
#include "udf/registry.hpp"
#include "udf/string/letter_case.hpp"

// Piggybank's Over(bag, function[, before[, after[, the function's own arguments...]]]).

namespace trotter {
namespace {

constexpr size_t first_own_argument = 4;

/// A function fitted to a call.
struct Window {
  Type type;
  /// One value for each tuple of `bags`, which is the first argument made compact.
  std::function<Vector(const Vector& bags, const Batch& arguments, Arena& arena)> compute;
};

Type first_field(const Call& call) {
  return field_type(call, bag_parameter(call, 0).element(), 0);
}

int32_t int_argument(const Call& call, size_t index, int32_t otherwise) {
  return index < call.arguments.size() ? constant_int(call, index) : otherwise;
}

window::Frame frame_of(const Call& call) {
  const auto reach = [](int32_t rows) { return rows == -1 ? window::Frame::unbounded : rows; };
  return {.before = reach(int_argument(call, 2, -1)), .after = reach(int_argument(call, 3, 0))};
}

using FrameFunction = Vector (*)(const Vector& values, window::Frames frames, Arena& arena);

/// `function` over the frames of the first field, read as `input`.
Window over_frames(const Call& call, FrameFunction function, Type input, Type result) {
  if (!can_cast(first_field(call), input)) {
    fail("{} cannot read {} as {}", call.name, spell(first_field(call)), spell(input));
  }
  return {result, [=, frame = frame_of(call)](const Vector& bags, const Batch&, Arena& arena) {
            return function(bag_column(bags, 0, input, arena).elements(), window::row_frames(bags, frame, arena),
                            arena);
          }};
}

template <FrameFunction function>
Window bind_frame_value(const Call& call) {
  return over_frames(call, function, first_field(call), first_field(call));
}

Window bind_count(const Call& call) {
  return over_frames(call, window::count, first_field(call), Kind::int64);
}

/// Pig takes a frame to have nulls before the bag starts, so its first value is then null.
Window bind_first_value(const Call& call) {
  const window::Frame frame = frame_of(call);
  if (frame.before == window::Frame::unbounded || frame.before + frame.after < 0) {
    return bind_frame_value<window::first_value>(call);
  }
  const Type type = first_field(call);
  return {type, [=](const Vector& bags, const Batch&, Arena& arena) {
            const Vector padding = null_vector(type, bags.elements().size, arena);
            return window::shifted(bag_column(bags, 0, type, arena), -frame.before, padding, arena);
          }};
}

template <int direction>
Window bind_shift(const Call& call) {
  const int64_t offset = int64_t{direction} * int_argument(call, first_own_argument, 1);
  constexpr size_t default_at = first_own_argument + 1;
  const bool has_default = call.arguments.size() > default_at && !is_blank_constant(call.arguments[default_at]);
  const Type type = has_default ? common_type(first_field(call), call.arguments[default_at].type) : first_field(call);
  return {type, [=](const Vector& bags, const Batch& arguments, Arena& arena) {
            const Vector defaults =
                has_default ? cast_vector(arguments[default_at], type, arena) : null_vector(type, bags.size, arena);
            return window::shifted(bag_column(bags, 0, type, arena), offset,
                                   take(defaults, element_owners(bags, arena), arena), arena);
          }};
}

using ListFunction = Vector (*)(const Vector& lists, Arena& arena);

template <ListFunction function, Kind result>
Window bind_position(const Call&) {
  return {result, [](const Vector& bags, const Batch&, Arena& arena) { return function(bags, arena); }};
}

template <ListFunction function, Kind result>
Window bind_rank(const Call& call) {
  std::vector<size_t> positions;
  for (size_t i = first_own_argument; i < call.arguments.size(); ++i) {
    positions.push_back(constant_int(call, i));
    field_type(call, bag_parameter(call, 0).element(), positions.back());
  }
  if (positions.empty()) {
    fail("a rank needs the numbers of the fields that order the bag: {}(bag, 'rank', -1, -1, 0)", call.name);
  }
  return {result, [positions](const Vector& bags, const Batch&, Arena& arena) {
            return function(with_elements(bags, tuple_fields(bags.elements(), positions, arena), arena), arena);
          }};
}

Window bind_ntile(const Call& call) {
  const int32_t buckets = int_argument(call, first_own_argument, 0);
  if (buckets < 1) {
    fail("ntile needs a positive number of buckets: {}(bag, 'ntile', -1, -1, 4)", call.name);
  }
  return {Kind::int32,
          [buckets](const Vector& bags, const Batch&, Arena& arena) { return window::ntile(bags, buckets, arena); }};
}

constexpr std::pair<std::string_view, Window (*)(const Call&)> untyped_functions[] = {
    {"count", bind_count},
    {"row_number", bind_position<window::row_number, Kind::int32>},
    {"cume_dist", bind_position<window::fraction_so_far, Kind::float64>},
    {"first_value", bind_first_value},
    {"last_value", bind_frame_value<window::last_value>},
    {"lead", bind_shift<1>},
    {"lag", bind_shift<-1>},
    {"rank", bind_rank<window::rank, Kind::int32>},
    {"dense_rank", bind_rank<window::dense_rank, Kind::int32>},
    {"percent_rank", bind_rank<window::percent_rank, Kind::float64>},
    {"ntile", bind_ntile},
};

/// A type that an aggregate may name, as in `sum(int)`, and what its values are compared and added as.
struct AggregateInput {
  Kind named;
  Kind compared;
  Kind added;
};

constexpr AggregateInput aggregate_inputs[] = {
    {Kind::int32, Kind::int32, Kind::int64},       {Kind::int64, Kind::int64, Kind::int64},
    {Kind::float32, Kind::float32, Kind::float64}, {Kind::float64, Kind::float64, Kind::float64},
    {Kind::bytes, Kind::float64, Kind::float64},   {Kind::big_decimal, Kind::big_decimal, Kind::big_decimal},
    {Kind::string, Kind::string, Kind::string},
};

Window bind_window(const Call& call) {
  Arena arena;
  const std::string_view name = lower_case(constant_text(call, 1), arena);
  std::vector<std::string> known;
  const auto is = [&](std::string candidate) { return known.emplace_back(std::move(candidate)) == name; };
  for (const auto& [candidate, bind] : untyped_functions) {
    if (is(std::string{candidate})) {
      return bind(call);
    }
  }
  for (const auto [named, compared, added] : aggregate_inputs) {
    const std::string suffix = "(" + spell(named) + ")";
    if (is("min" + suffix) || is("max" + suffix)) {
      return over_frames(call, name.starts_with("min") ? window::minimum : window::maximum, compared, compared);
    }
    if (added != Kind::string && is("sum" + suffix)) {
      return over_frames(call, window::sum, added, added);
    }
    if (added != Kind::string && is("avg" + suffix)) {
      return over_frames(call, window::average, added, added == Kind::int64 ? Kind::float64 : added);
    }
  }
  throw Error{Diagnostic{.message = fmt::format("{} has no function {}", call.name, quote(name)),
                         .hint = suggest_spelling(name, known)}};
}

/// What the constructor says of the result: nothing, `'type'`, `'name:type'`, or `'true'` to follow the input.
Field declared_result(const Call& call) {
  const std::string option = word_option(call, 0, "");
  if (option.empty() || option == "false") {
    return {.type = Kind::bytes};
  }
  if (option == "true") {
    const Field& input = bag_parameter(call, 0).element().fields()[0];
    return {(input.name.empty() ? "null" : input.name) + "_over", input.type};
  }
  const size_t colon = option.find(':');
  const std::string type_name = option.substr(colon + 1);
  for (auto kind = Kind::boolean; kind < Kind::dynamic; kind = Kind(std::to_underlying(kind) + 1)) {
    if (spell(kind) == type_name) {
      return {colon == std::string::npos ? "result" : call.options[0].substr(0, colon), kind};
    }
  }
  fail("{} must be defined with a simple type, such as 'int' or 'total:long', not {}", call.name,
       quote(call.options[0]));
}

/// Pig leaves the values as they are, whatever was declared. So the declared type holds only where it changes none.
Type result_type(Type declared, Type actual) {
  if (declared.is_untyped()) {
    return actual == Kind::bytes ? actual : Type{Kind::dynamic};
  }
  return actual.is_untyped() || (actual == Kind::int32 && declared == Kind::int64) ? declared : actual;
}

BoundFunction bind_over(const Call& call) {
  check_counts(call, 2, any_number, 1);
  // Every form reads a field, or is declared after one.
  first_field(call);
  const Window window = bind_window(call);
  const Field declared = declared_result(call);
  const Type type = result_type(declared.type, window.type);
  const auto kernel = [window, type](const Batch& arguments, Arena& arena) {
    const Vector bags = compact_ranges(arguments[0], arena);
    return as_bags(with_elements(bags, cast_vector(window.compute(bags, arguments, arena), type, arena), arena), arena);
  };
  return {
      .result = {.type = Type::bag({{declared.name, type}})}, .kernel = kernel, .parameters = {bag_parameter(call, 0)}};
}

}  // namespace

void register_over(FunctionRegistry& registry) {
  registry.add({.pig = "org.apache.pig.piggybank.evaluation.Over",
                .usage = "bag, function[, before[, after[, argument, ...]]]",
                .summary = "Gives, for each tuple of an ordered bag, the `count`, `sum(type)`, `avg(type)`, "
                           "`min(type)`, `max(type)`, `first_value` or `last_value` of the tuples from `before` before "
                           "it to `after` after it (-1 is all), or its `row_number`, `lead`, `lag`, `rank`, "
                           "`dense_rank`, `percent_rank`, `cume_dist` or `ntile`.",
                .example_options = "'long'",
                .example = "{(1), (2), (3)}, 'sum(int)'",
                .gives = "{(1),(3),(6)}"},
               {{.bind = bind_over}});
}

}  // namespace trotter
