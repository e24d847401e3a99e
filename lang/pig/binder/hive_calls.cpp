#include "lang/pig/binder/hive_calls.hpp"

#include <algorithm>

#include "lang/pig/binder/scope.hpp"
#include "runtime/text/script_text.hpp"
#include "udf/core/operations.hpp"
#include "udf/hive/operations.hpp"
#include "udf/hive/pig_bridge.hpp"
#include "udf/hive/table_functions.hpp"
#include "udf/hive/types.hpp"
#include "udf/registry.hpp"
#include "udf/string/text_kernel.hpp"

namespace trotter::pig::binding {
namespace {

/// The items of a tuple constant, as written.
std::vector<std::string_view> tuple_items(std::string_view text) {
  text = java_trim(text);
  if (!text.starts_with('(') || !text.ends_with(')')) {
    fail("the constants of a Hive function are a tuple, such as '(null, 0.5)', not {}", quote(text));
  }
  std::vector<std::string_view> items;
  char open_quote = 0;
  int depth = 0;
  for (size_t start = 1, at = 1; at < text.size(); ++at) {
    const char byte = text[at];
    if (open_quote) {
      open_quote = byte == open_quote ? '\0' : open_quote;
    } else if (byte == '"' || byte == '\'') {
      open_quote = byte;
    } else if (depth == 0 && (byte == ',' || byte == ')')) {
      items.push_back(java_trim(text.substr(start, at - start)));
      start = at + 1;
    } else {
      depth += std::string_view{"({["}.contains(byte) - std::string_view{")}]"}.contains(byte);
    }
  }
  return items;
}

class HiveCall {
 public:
  HiveCall(Script& script, const Library::Use& use, const Span& span) : script_{script}, use_{use}, span_{span} {
    if (use.options.empty() || use.options.size() > 2) {
      fail("{0} needs a function's name and perhaps its constants, as in DEFINE f {0}('name')", use.name);
    }
    name_ = use.options[0].contains('.') ? use.options[0] : script_text::to_lower(use.options[0]);
    const FunctionEntry* entry = FunctionRegistry::hive().find(name_);
    if (!entry || entry->info.summary.empty()) {
      throw Error{Diagnostic{fmt::format("there is no Hive function {}", quote(name_)), span,
                             name_.contains('.') ? "trotter does not run Java classes" : ""}};
    }
    // `if`, `coalesce` and `nvl` are carried out by Hive's binder.
    if (entry->overloads.empty()) {
      throw Error{Diagnostic{fmt::format("{} cannot call {}", use.name, quote(name_)), span, "use ?: or CASE"}};
    }
    const std::string_view bridge = entry->aggregate                 ? hive::aggregate_bridge
                                    : hive::is_table_function(name_) ? hive::table_bridge
                                                                     : hive::scalar_bridge;
    if (bridge != use.name) {
      fail("the Hive function {} needs {}, not {}", quote(name_), bridge, use.name);
    }
  }

  ExprPtr bind(const std::vector<Term>& arguments) {
    if (use_.name == hive::aggregate_bridge) {
      if (arguments.size() != 1) {
        fail("{} takes one bag, not {} arguments", use_.name, arguments.size());
      }
      const Loop loop = script_.loop_over(as_bag(arguments[0], use_.name, span_));
      return to_pig(make_reduce(loop.list, loop.element.id, apply(Row::of_tuple(loop.variable())), span_));
    }
    const ExprPtr result = make_call(apply(Row{arguments}), span_);
    if (use_.name == hive::scalar_bridge) {
      return to_pig(result);
    }
    // A row that is one struct stands for that struct's fields, and a null gives no rows.
    const ExprPtr rows = each(result, [&](const ExprPtr& row) {
      const auto columns = row->type.fields();
      return to_pig(columns.size() == 1 && columns[0].type == Kind::tuple ? make_field(row, 0) : row);
    });
    return make_op(op::concat_ranges, {rows});
  }

 private:
  /// A bytearray is BINARY, as in Pig, for a function that takes that. For any other it is a STRING.
  Application apply(const Row& arguments) {
    if (!arguments.has_schema()) {
      fail("{} needs to know its arguments, but there is no schema", use_.name);
    }
    const std::vector<ExprPtr> values = with_constants(arguments.values());
    const auto with_bytes_as = [&](Type bytes) {
      Call call{.name = name_, .environment = &script_.environment};
      if (use_.name == hive::table_bridge) {
        call.options.emplace_back(hive::as_table);
      }
      std::vector<ExprPtr> converted;
      for (const ExprPtr& value : values) {
        converted.push_back(to_hive(value, bytes));
      }
      return bind_function(FunctionRegistry::hive(), std::move(call), std::move(converted), span_);
    };
    try {
      return with_bytes_as(Type::of(Meaning::binary));
    } catch (const Error&) {
      return with_bytes_as(Kind::string);
    }
  }

  /// The second option is a tuple with a value for each argument that is a constant, and null for the others.
  std::vector<ExprPtr> with_constants(std::vector<ExprPtr> values) const {
    const auto items = use_.options.size() == 2 ? tuple_items(use_.options[1]) : std::vector<std::string_view>{};
    for (size_t i = 0; i < std::min(items.size(), values.size()); ++i) {
      const std::string_view item = items[i];
      if (!item.empty() && script_text::to_lower(item) != "null" && values[i]->kind != ExprKind::constant) {
        const bool quoted = item.size() > 1 && (item[0] == '"' || item[0] == '\'');
        const ExprPtr text = text_constant(quoted ? item.substr(1, item.size() - 2) : item, Kind::bytes);
        values[i] = script_.cast(text, values[i]->type, span_);
      }
    }
    return values;
  }

  ExprPtr to_hive(const ExprPtr& value, Type bytes) {
    const Type type = value->type;
    const auto convert = [&](const ExprPtr& part) { return to_hive(part, bytes); };
    switch (type.kind()) {
      case Kind::bytes:
      case Kind::dynamic:
        if (is_null_constant(value)) {
          return null_of(Type::of(Meaning::null));
        }
        return type.kind() == bytes.kind() ? retype(value, bytes) : hive_cast(text_of(value), bytes);
      case Kind::datetime: return hive_cast(pig_call("ToMilliSeconds", value), Type::of(Meaning::timestamp));
      case Kind::big_integer: return hive_cast(text_of(value), hive::decimal_type(hive::max_precision));
      case Kind::big_decimal: return hive_cast(text_of(value), hive::as_decimal(Kind::string));
      case Kind::tuple: return each_field(value, convert);
      case Kind::open_tuple: fail("{} needs to know a tuple's fields, but there is no schema", use_.name);
      case Kind::list: {
        const bool single = type.element() == Kind::tuple && type.element().fields().size() == 1;
        const ExprPtr list =
            each(value, [&](const ExprPtr& row) { return convert(single ? make_field(row, 0) : row); });
        return retype(list, Type::array(list->type.element()));
      }
      case Kind::map: {
        const ExprPtr map = type.map_value().is_untyped() ? script_.cast(value, Type::map(Kind::string), span_) : value;
        return flat_map(map, convert);
      }
      default: return value;
    }
  }

  ExprPtr to_pig(const ExprPtr& value) {
    const auto convert = [&](const ExprPtr& part) { return to_pig(part); };
    switch (value->type.meaning()) {
      case Meaning::null: return null_of(Kind::bytes);
      case Meaning::int8:
      case Meaning::int16:
      case Meaning::fixed_char:
      case Meaning::varying_char:
      case Meaning::binary: return retype(value, value->type.kind());
      case Meaning::decimal: return script_.cast(hive_cast(value, Kind::string), Kind::big_decimal, span_);
      case Meaning::date: return to_pig(hive_cast(value, Type::of(Meaning::timestamp)));
      case Meaning::timestamp: {
        const ExprPtr seconds = hive_cast(value, hive::decimal_type(22, 9));
        const ExprPtr millis = hive::make_function(hive::ops::multiply, {seconds, int_constant(1000)});
        return pig_call("ToDate", hive_cast(millis, Kind::int64));
      }
      case Meaning::array:
        return each(value, [&](const ExprPtr& item) {
          return item->type == Kind::tuple ? convert(item) : make_tuple({convert(item)});
        });
      case Meaning::plain:
        return value->type == Kind::tuple ? each_field(value, convert)
               : value->type == Kind::map ? flat_map(hive_cast(value, Type::map(value->type.map_value())), convert)
                                          : value;
      default: fail("Pig has no type like Hive's {}", hive::type_name(value->type));
    }
  }

  using Convert = std::function<ExprPtr(const ExprPtr&)>;

  ExprPtr each(const ExprPtr& list, const Convert& convert) {
    const Loop loop = script_.loop_over(retype(list, Type::list(list->type.element())));
    return make_transform(loop.list, loop.element.id, convert(loop.variable()));
  }

  static ExprPtr each_field(const ExprPtr& tuple, const Convert& convert) {
    std::vector<ExprPtr> fields;
    std::vector<std::string> names;
    for (const Field& field : tuple->type.fields()) {
      fields.push_back(convert(make_field(tuple, fields.size())));
      names.push_back(field.name);
    }
    return make_op(op::null_with, {trotter::make_tuple(std::move(fields), names), tuple});
  }

  /// Only a map whose values need no converting can cross.
  ExprPtr flat_map(const ExprPtr& map, const Convert& convert) {
    const Type value = map->type.map_value();
    if (convert(make_column({script_.plan.new_column(), value}))->type.shape() != value.shape()) {
      fail("{} passes only maps of text, numbers or booleans", use_.name);
    }
    return map;
  }

  static ExprPtr retype(const ExprPtr& value, Type type) {
    return value->type.shape() == type.shape() ? value : make_op(op::retype, {value}, type);
  }
  ExprPtr text_of(const ExprPtr& value) const { return script_.cast(value, Kind::string, span_); }
  ExprPtr hive_cast(const ExprPtr& value, Type type) const {
    return hive::make_cast(value, type, &script_.environment, span_);
  }
  ExprPtr pig_call(std::string name, const ExprPtr& value) const {
    return call_builtin(script_, std::move(name), {{.expr = value}}, span_).expr;
  }

  Script& script_;
  const Library::Use& use_;
  const Span& span_;
  std::string name_;
};

}  // namespace

bool is_hive_call(const Library::Use& use) {
  return use.name == hive::scalar_bridge || use.name == hive::aggregate_bridge || use.name == hive::table_bridge;
}

ExprPtr bind_hive_call(Script& script, const Library::Use& use, const std::vector<Term>& arguments, const Span& span) {
  return HiveCall{script, use, span}.bind(arguments);
}

}  // namespace trotter::pig::binding
