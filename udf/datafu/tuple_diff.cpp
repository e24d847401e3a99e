#include <algorithm>

#include "runtime/error.hpp"
#include "runtime/memory/byte_buffer.hpp"
#include "udf/collection/bag_types.hpp"
#include "udf/collection/bag_vectors.hpp"
#include "udf/registry.hpp"

namespace trotter {
namespace {

/// The constructor's arguments, in order.
struct Wording {
  std::string added = "added";
  std::string missing = "missing";
  std::string changed = "changed";
  std::string separator = " ";
  std::string renamed = "/";
  std::string tuple_start = "(";
  std::string tuple_end = ")";
};

/// The old and new values of one field, for a whole batch.
struct Comparison {
  std::string name;
  /// The name, after those of the tuples round it.
  std::string path;
  Vector old_values;
  Vector new_values;
  const bool* equal;
  std::vector<Comparison> fields;
};

size_t widest(const Vector& tuples) {
  size_t width = tuples.type == Kind::tuple ? tuples.fields().size() : 0;
  for (size_t row = 0; tuples.type == Kind::open_tuple && row < tuples.size; ++row) {
    width = std::max<size_t>(width, tuples.range(row).size);
  }
  return width;
}

/// Past the end of a tuple, a field is null and has no name.
Field field_at(Type tuple, size_t position) {
  if (tuple == Kind::open_tuple) {
    return {.type = tuple.element()};
  }
  return position < tuple.fields().size() ? tuple.fields()[position] : Field{};
}

Vector values_at(const Vector& tuples, size_t position, Arena& arena) {
  const bool past_end = tuples.type == Kind::tuple && position >= tuples.fields().size();
  return past_end ? null_vector(Kind::bytes, tuples.size, arena) : tuple_field(tuples, position, arena);
}

class TupleDiff {
 public:
  TupleDiff(Wording wording, Type old_type, Type new_type)
      : wording_{std::move(wording)}, old_type_{old_type}, new_type_{new_type} {}

  Vector operator()(const Batch& arguments, Arena& arena) const {
    const Vector& old_tuples = arguments[0];
    const Vector& new_tuples = arguments[1];
    const auto fields = compare_fields(old_tuples, old_type_, new_tuples, new_type_, "", arena);
    const auto ignored = arguments.columns.subspan(2);
    auto* same = arena.allocate<uint8_t>(arguments.rows);
    ByteBuffer text{arena.budget()};
    return tabulate(Kind::string, arguments.rows, same, arena, [&](size_t row) {
      same[row] = old_tuples.is_null(row) && new_tuples.is_null(row);
      if (old_tuples.is_null(row) != new_tuples.is_null(row)) {
        return arena.copy(old_tuples.is_null(row) ? wording_.added : wording_.missing);
      }
      text.clear();
      text.append(wording_.changed);
      for (const Comparison& field : fields) {
        if (std::ranges::none_of(ignored, [&](const Vector& names) { return names.text(row) == field.name; })) {
          describe(field, row, text);
        }
      }
      same[row] = text.size() == wording_.changed.size();
      return same[row] ? std::string_view{} : arena.copy(text.view());
    });
  }

 private:
  [[nodiscard]] std::string name_of(const std::string& before, const std::string& after, size_t position) const {
    if (before == after) {
      return before.empty() ? std::to_string(position) : before;
    }
    return (before.empty() ? "null" : before) + wording_.renamed + (after.empty() ? "null" : after);
  }

  /// The types come separately because a vector need not carry its fields' names.
  std::vector<Comparison> compare_fields(const Vector& old_tuples, Type old_type, const Vector& new_tuples,
                                         Type new_type, const std::string& prefix, Arena& arena) const {
    std::vector<Comparison> fields(std::max(widest(old_tuples), widest(new_tuples)));
    for (size_t position = 0; Comparison& field : fields) {
      const Field before = field_at(old_type, position);
      const Field after = field_at(new_type, position);
      field.name = name_of(before.name, after.name, position);
      field.path = prefix + field.name;
      field.old_values = values_at(old_tuples, position, arena);
      field.new_values = values_at(new_tuples, position, arena);
      field.equal = equal_rows(field.old_values, field.new_values, arena);
      if (before.type.is_tuple() && after.type.is_tuple()) {
        field.fields = compare_fields(field.old_values, before.type, field.new_values, after.type,
                                      field.path + wording_.tuple_start, arena);
      }
      ++position;
    }
    return fields;
  }

  void describe(const Comparison& field, size_t row, ByteBuffer& out) const {
    if (field.equal[row]) {
      return;
    }
    if (field.fields.empty() || field.old_values.is_null(row) || field.new_values.is_null(row)) {
      out.append(wording_.separator);
      out.append(field.path);
      return;
    }
    for (const Comparison& inner : field.fields) {
      const size_t size_before = out.size();
      describe(inner, row, out);
      if (out.size() > size_before) {
        out.append(wording_.tuple_end);
      }
    }
  }

  Wording wording_;
  Type old_type_;
  Type new_type_;
};

BoundFunction bind_tuple_diff(const Call& call) {
  check_counts(call, 2, any_number, 7);
  const std::vector<std::string>& words = call.options;
  if (!words.empty() && words.size() != 7) {
    fail("{} must be defined with seven constructor arguments, or with none", call.name);
  }
  std::vector parameters{tuple_parameter(call, 0), tuple_parameter(call, 1)};
  for (size_t i = 2; i < call.arguments.size(); ++i) {
    parameters.push_back(string_parameter(call, i));
  }
  const Wording wording =
      words.empty() ? Wording{} : Wording{words[0], words[1], words[2], words[3], words[4], words[5], words[6]};
  return {.result = {"tuplediff", Kind::string},
          .kernel = TupleDiff{wording, parameters[0], parameters[1]},
          .parameters = parameters};
}

}  // namespace

void register_datafu_tuple_diff(FunctionRegistry& registry) {
  registry.add({.pig = "datafu.pig.util.TupleDiff",
                .usage = "old, new[, ignored_field, ...]",
                .summary = "Gives `added`, `missing`, or `changed` and the fields in which two tuples differ, or null "
                           "if they are the same.",
                .example = "(1, 'a', 5), (1, 'b', 6)",
                .gives = "changed 1 2"},
               {{.bind = bind_tuple_diff}});
}

}  // namespace trotter
