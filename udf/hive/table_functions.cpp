#include "udf/hive/table_functions.hpp"

#include <algorithm>

#include "runtime/error.hpp"
#include "runtime/vector/builder.hpp"
#include "udf/collection/bag_types.hpp"
#include "udf/collection/window.hpp"
#include "udf/hive/aggregate/parts.hpp"
#include "udf/hive/kernels.hpp"
#include "udf/hive/scalar/json.hpp"
#include "udf/hive/scalar/url_parts.hpp"
#include "udf/hive/types.hpp"

namespace trotter::hive {
namespace {

BoundFunction giving_rows(std::vector<Field> fields, Kernel rows, std::vector<Type> parameters = {}) {
  const Type type = Type::array(Type::tuple(std::move(fields)));
  return {.result = {.type = type},
          .kernel = [type, rows = std::move(rows)](const Batch& arguments,
                                                   Arena& arena) { return retyped(rows(arguments, arena), type); },
          .parameters = std::move(parameters)};
}

Vector first_argument(const Batch& arguments, Arena& /*arena*/) {
  return arguments[0];
}

/// The columns that an array's item or a map's entry gives.
std::vector<Field> member_columns(const Call& call, std::string_view item) {
  check_counts(call, 1, 1, 1);
  const Type type = call.arguments[0].type;
  if (type == Kind::map) {
    return {{"key", type.map_key()}, {"value", type.map_value()}};
  }
  if (type != Kind::list) {
    fail("{} takes an array or a map, not {}", call.name, type_name(type));
  }
  return {{std::string{item}, type.element()}};
}

BoundFunction bind_explode(const Call& call) {
  const auto items = [](const Batch& arguments, Arena& arena) { return as_bags(arguments[0], arena); };
  std::vector<Field> columns = member_columns(call, "col");
  return giving_rows(std::move(columns), call.arguments[0].type == Kind::map ? first_argument : +items);
}

BoundFunction bind_posexplode(const Call& call) {
  std::vector<Field> columns = member_columns(call, "val");
  columns.insert(columns.begin(), {"pos", Kind::int32});
  return giving_rows(std::move(columns), [](const Batch& arguments, Arena& arena) {
    const Vector lists = compact_ranges(arguments[0], arena);
    std::vector fields{window::for_elements(Kind::int32, lists, arena,
                                            [](Range list, uint32_t element) { return element - list.start; })};
    fields.append_range(lists.type == Kind::map ? lists.elements().fields() : std::span{&lists.elements(), 1});
    return with_elements(lists, tuples_of(fields, arena), arena);
  });
}

BoundFunction bind_inline(const Call& call) {
  check_counts(call, 1, 1, 1);
  const Type type = call.arguments[0].type;
  if (type != Kind::list || !is_struct(type.element())) {
    fail("inline takes an array of structs, not {}", type_name(type));
  }
  return giving_rows({std::from_range, type.element().fields()}, first_argument);
}

/// For each row, `count` tuples of `fields`, which hold the tuples of the first row, then of the second, and so on.
Vector rows_of_each(std::span<const Vector> fields, uint32_t count, Arena& arena) {
  const auto ranges = arena.allocate_span<Range>(fields[0].size / count);
  for (uint32_t row = 0; row < ranges.size(); ++row) {
    ranges[row] = {row * count, count};
  }
  return lists_of(ranges, nullptr, tuples_of(fields, arena), arena);
}

BoundFunction bind_stack(const Call& call) {
  check_counts(call, 2, any_number, 1);
  const size_t count = constant_count(call, 0, "number of rows", 1);
  const size_t values = call.arguments.size() - 1;
  const size_t width = (values + count - 1) / count;
  std::vector<Field> columns;
  for (size_t i = 0; i < values; ++i) {
    const Type type = call.arguments[i + 1].type;
    if (i < width) {
      columns.push_back({fmt::format("col{}", i), type});
    } else if (const std::optional<Type> common = hive::common_type(columns[i % width].type, type)) {
      columns[i % width].type = *common;
    } else {
      fail("stack cannot put {} and {} in one column", type_name(columns[i % width].type), type_name(type));
    }
  }
  std::vector<Type> parameters{call.arguments[0].type};
  for (size_t i = 0; i < values; ++i) {
    parameters.push_back(columns[i % width].type);
  }
  const auto deal = [=](const Batch& arguments, Arena& arena) {
    std::vector<Vector> fields;
    for (size_t column = 0; column < width; ++column) {
      std::vector<Vector> parts;
      for (size_t i = column; i < values; i += width) {
        parts.push_back(arguments[i + 1]);
      }
      parts.resize(count, null_vector(parts[0].type, arguments.rows, arena));
      fields.push_back(lists_from_columns({parts, arguments.rows}, arena).elements());
    }
    return rows_of_each(fields, count, arena);
  };
  return giving_rows(columns, deal, std::move(parameters));
}

/// One row of strings, from a text that is parsed once and the names of its parts. A `Reader` has `parse(text)`, which
/// says whether it could, and `member(name, arena)`.
template <class Reader>
BoundFunction bind_parts(const Call& call) {
  check_counts(call, 2, any_number, 1);
  std::vector<Field> columns;
  for (const Argument& argument : call.arguments) {
    if (!is_text(argument.type) && argument.type != Meaning::null) {
      fail("{} takes strings, not {}", call.name, type_name(argument.type));
    }
    columns.push_back({fmt::format("c{}", columns.size()), Kind::string});
  }
  columns.pop_back();
  const auto read = [reader = Reader{}](const Batch& arguments, Arena& arena) mutable {
    std::vector<VectorBuilder> parts;
    for (size_t i = 1; i < arguments.columns.size(); ++i) {
      parts.emplace_back(Kind::string, arena, arguments.rows);
    }
    for (size_t row = 0; row < arguments.rows; ++row) {
      const bool parsed = !arguments[0].is_null(row) && reader.parse(arguments[0].text(row));
      for (size_t i = 0; i < parts.size(); ++i) {
        const Vector& names = arguments[i + 1];
        const auto part = parsed && !names.is_null(row) ? reader.member(names.text(row), arena) : std::nullopt;
        part ? parts[i].append(*part) : parts[i].append_null();
      }
    }
    std::vector<Vector> fields;
    std::ranges::transform(parts, std::back_inserter(fields), &VectorBuilder::finish);
    return rows_of_each(fields, 1, arena);
  };
  return giving_rows(std::move(columns), read, std::vector<Type>(call.arguments.size(), Kind::string));
}

class UrlReader {
 public:
  bool parse(std::string_view text) { return (url_ = parse_url(text)).has_value(); }

  std::optional<std::string_view> member(std::string_view name, Arena& arena) const {
    constexpr std::string_view keyed = "QUERY:";
    return name.starts_with(keyed) ? query_value(*url_, name.substr(keyed.size())) : url_part(*url_, name, arena);
  }

 private:
  std::optional<Url> url_;
};

struct TableFunction {
  std::string_view name;
  BoundFunction (*bind)(const Call&);
  std::string_view usage;
  std::string_view summary;
  std::string_view example;
  std::string_view gives;
};

constexpr TableFunction table_functions[] = {
    {"explode", bind_explode, "array | map", "A row for each item, as `col`, or for each entry, as `key` and `value`.",
     "map('a', 1)", "a\t1"},
    {"posexplode", bind_posexplode, "array | map", "A row for each item, as `pos`, which counts from 0, and `val`.",
     "array('a')", "0\ta"},
    {"inline", bind_inline, "array of structs", "A row for each struct, with a column for each field.",
     "array(struct(1, 'a'))", "1\ta"},
    {"stack", bind_stack, "rows, value, ...", "Deals the values into that many rows, and fills up with NULL.",
     "1, 'a', 2", "a\t2"},
    {"json_tuple", bind_parts<JsonDocument>, "json, name, ...", "One row of an object's top-level members, as strings.",
     R"('{"a": 1, "b": [2]}', 'b', 'c')", "[2]\tNULL"},
    {"parse_url_tuple", bind_parts<UrlReader>, "url, part, ...",
     "One row of a URL's parts, named as for `parse_url`, or as `QUERY:key`.",
     "'http://example.com/?q=heron', 'HOST', 'QUERY:q'", "example.com\theron"},
};

}  // namespace

bool is_table_function(std::string_view name) {
  return std::ranges::contains(table_functions, name, &TableFunction::name);
}

void register_table_functions(FunctionRegistry& registry) {
  for (const auto& [name, bind, usage, summary, example, gives] : table_functions) {
    const auto checked = [bind](const Call& call) {
      if (!std::ranges::contains(call.options, as_table)) {
        throw Error{{.message = fmt::format("{} gives rows, so it must be all that a SELECT selects", call.name),
                     .hint = "to use its rows beside other columns, write a LATERAL VIEW"}};
      }
      return bind(call);
    };
    registry.add({.hive = name, .usage = usage, .summary = summary, .example = example, .gives = gives},
                 {{.bind = checked}});
  }
}

}  // namespace trotter::hive
