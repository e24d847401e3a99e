#include "storage/avro/boxed.hpp"

#include <algorithm>

#include "runtime/error.hpp"
#include "runtime/text/number_text.hpp"
#include "runtime/text/stray_bytes.hpp"
#include "runtime/text/utf8.hpp"
#include "runtime/vector/visit.hpp"

namespace trotter::avro {
namespace {

size_t deeper(size_t depth) {
  constexpr size_t deepest = 1000;
  if (depth == deepest) {
    reject(fmt::format("a value is nested more than {} deep", deepest));
  }
  return depth + 1;
}

const Schema& take_branch(const Schema& schema, Cursor& bytes) {
  return schema.form == Form::choice ? *schema.members[take_index(bytes, schema.members.size())] : schema;
}

void take_leaf(const Schema& schema, Cursor& bytes, ByteBuffer& out, Arena& arena) {
  out.append_raw(plain_kind(schema.form));
  switch (schema.form) {
    case Form::boolean: return out.append_raw(take_boolean(bytes));
    case Form::int32: return out.append_raw(take_int(bytes));
    case Form::int64: return out.append_raw(take_long(bytes));
    case Form::float32: return out.append(bytes.take(4));
    case Form::float64: return out.append(bytes.take(8));
    case Form::fixed: return out.append(bytes.take(schema.size));
    case Form::enumeration: return out.append(schema.symbols[take_index(bytes, schema.symbols.size())]);
    case Form::string: return out.append(read_utf8(take_bytes(bytes), arena));
    default: return out.append(take_bytes(bytes));
  }
}

/// An untyped value is read as text.
template <class Number>
std::optional<Number> number_of(Dynamic value, Kind widest) {
  if (value.kind() == Kind::bytes) {
    return parse_java<Number>(value.text());
  }
  if (value.kind() == Kind::datetime && widest == Kind::int64) {
    return static_cast<Number>(value.fixed<DateTime>().millis());
  }
  if (!is_machine_number(value.kind()) || value.kind() > widest) {
    return std::nullopt;
  }
  return visit_number(value.kind(), [&]<class T> { return static_cast<Number>(value.fixed<T>()); });
}

bool append_leaf(const Schema& schema, Dynamic value, ByteBuffer& out) {
  if (is_number(schema.form)) {
    return visit_number(plain_kind(schema.form), [&]<class T> {
      const std::optional<T> number = number_of<T>(value, plain_kind(schema.form));
      if constexpr (std::is_integral_v<T>) {
        append_long(number.value_or(0), out);
      } else {
        out.append_raw(number.value_or(0));
      }
      return number.has_value();
    });
  }
  const std::string_view text = value.text();
  if (schema.form == Form::boolean) {
    const bool untyped = value.kind() == Kind::bytes;
    out.append_raw(untyped ? text == "true" : value.fixed<uint8_t>() != 0);
    return untyped ? text == "true" || text == "false" : value.kind() == Kind::boolean;
  }
  if (schema.form == Form::null || !is_plain_text(value.kind())) {
    return false;
  }
  if (schema.form == Form::enumeration) {
    const auto symbol = std::ranges::find(schema.symbols, text);
    append_long(symbol - schema.symbols.begin(), out);
    return symbol != schema.symbols.end();
  }
  schema.form == Form::fixed ? out.append(text) : append_bytes(text, out);
  return schema.form == Form::fixed ? text.size() == schema.size : schema.form == Form::bytes || utf8::is_valid(text);
}

/// A branch of the value's own kind comes before one that it would have to be converted to.
bool append_choice(const Schema& schema, Dynamic value, ByteBuffer& out) {
  const size_t start = out.size();
  for (const bool own_kind : {true, false}) {
    for (size_t i = 0; i < schema.members.size(); ++i) {
      const Schema& branch = *schema.members[i];
      if (own_kind == (value.is_null() || is_nested(branch.form) || plain_kind(branch.form) == value.kind())) {
        out.truncate(start);
        append_long(static_cast<int64_t>(i), out);
        if (append_boxed(branch, value, out)) {
          return true;
        }
      }
    }
  }
  return false;
}

bool append_collection(const Schema& schema, Dynamic value, ByteBuffer& out) {
  if (value.kind() != (schema.form == Form::map ? Kind::map : Kind::list)) {
    return false;
  }
  if (value.begin() != value.end()) {
    append_long(std::ssize(value), out);
  }
  for (auto member = value.begin(); member != value.end(); ++member) {
    if (schema.form == Form::map) {
      append_bytes((*member).text(), out);
      ++member;
    }
    if (!append_boxed(schema.item(), *member, out)) {
      return false;
    }
  }
  append_long(0, out);
  return true;
}

}  // namespace

void skip_value(const Schema& schema, Cursor& bytes, size_t depth) {
  const Schema& branch = take_branch(schema, bytes);
  switch (branch.form) {
    case Form::boolean: bytes.take(1); break;
    case Form::int32:
    case Form::int64:
    case Form::enumeration: take_long(bytes); break;
    case Form::float32: bytes.take(4); break;
    case Form::float64: bytes.take(8); break;
    case Form::fixed: bytes.take(branch.size); break;
    case Form::bytes:
    case Form::string: take_bytes(bytes); break;
    case Form::record:
      for (const RecordField& field : branch.fields) {
        skip_value(*field.schema, bytes, deeper(depth));
      }
      break;
    case Form::array:
    case Form::map:
      take_items(bytes, [&] {
        if (branch.form == Form::map) {
          take_bytes(bytes);
        }
        skip_value(branch.item(), bytes, deeper(depth));
      });
      break;
    default: break;
  }
}

void take_boxed(const Schema& schema, Cursor& bytes, ByteBuffer& out, Arena& arena, size_t depth) {
  const auto take_member = [&](const Schema& member) {
    append_member(out, [&] { take_boxed(member, bytes, out, arena, deeper(depth)); });
  };
  const Schema& branch = take_branch(schema, bytes);
  if (branch.form == Form::record) {
    out.append_raw(Kind::open_tuple);
    for (const RecordField& field : branch.fields) {
      take_member(*field.schema);
    }
  } else if (branch.form == Form::array) {
    out.append_raw(Kind::list);
    take_items(bytes, [&] {
      const Schema& item = take_branch(branch.item(), bytes);
      if (item.form == Form::record) {
        return take_member(item);
      }
      append_member(out, [&] {
        out.append_raw(Kind::open_tuple);
        take_member(item);
      });
    });
  } else if (branch.form == Form::map) {
    static const Schema key{Form::string};
    out.append_raw(Kind::map);
    take_items(bytes, [&] {
      take_member(key);
      take_member(branch.item());
    });
  } else if (branch.form != Form::null) {
    take_leaf(branch, bytes, out, arena);
  }
}

bool append_boxed(const Schema& schema, Dynamic value, ByteBuffer& out) {
  const bool is_tuple = !value.is_null() && value.kind() == Kind::open_tuple;
  const auto is_record = [](const Schema* branch) { return branch->form == Form::record; };
  // A bag's items are always tuples, so one of one field also stands for that field.
  const bool may_unwrap = is_tuple && value.size() == 1 && !is_record(&schema);
  if (schema.form == Form::choice) {
    const size_t start = out.size();
    if ((!may_unwrap || std::ranges::any_of(schema.members, is_record)) && append_choice(schema, value, out)) {
      return true;
    }
    out.truncate(start);
    return may_unwrap && append_choice(schema, *value.begin(), out);
  }
  if (may_unwrap) {
    return append_boxed(schema, *value.begin(), out);
  }
  if (value.is_null()) {
    return schema.form == Form::null;
  }
  if (schema.form != Form::record) {
    return is_nested(schema.form) ? append_collection(schema, value, out) : append_leaf(schema, value, out);
  }
  if (!is_tuple || value.size() != schema.fields.size()) {
    return false;
  }
  auto member = value.begin();
  for (const RecordField& field : schema.fields) {
    if (!append_boxed(*field.schema, *member, out)) {
      return false;
    }
    ++member;
  }
  return true;
}

}  // namespace trotter::avro
