// A batch's vectors are first converted whole, and bound to the schema as a tree of nodes. That also bounds their size,
// so the loop that interleaves them row by row checks for no room.

#include "storage/avro/encoder.hpp"

#include <algorithm>

#include "runtime/error.hpp"
#include "runtime/text/value_text.hpp"
#include "storage/avro/boxed.hpp"
#include "storage/avro/logical.hpp"
#include "udf/core/cast.hpp"

namespace trotter::avro {
namespace {

constexpr size_t no_branch = ~0UZ;

struct Node {
  /// Here `fixed` is any bytes that are written as they are, and `choice` is a tagged union.
  Form form = Form::null;
  const void* data = nullptr;
  const uint8_t* nulls = nullptr;
  /// What a union's value starts with, and its null.
  size_t branch = no_branch;
  size_t null_branch = no_branch;
  std::span<Node> children;
  std::string_view name;

  template <class T>
  [[nodiscard]] T at(size_t row) const {
    return static_cast<const T*>(data)[row];
  }
};

std::string describe(std::string_view name) {
  return name.empty() ? "the row" : fmt::format("the field {}", quote(name));
}

[[noreturn]] void refuse_null(const Node& node) {
  throw Error{{.message = fmt::format("{} is null, and its Avro schema does not allow that", describe(node.name)),
               .hint = "make its type a union with \"null\", or leave out such rows"}};
}

char* put_nested(const Node& node, size_t row, char* to);

[[gnu::always_inline]] inline char* put(const Node& node, size_t row, char* to) {
  if (node.nulls && node.nulls[row]) {
    if (node.null_branch == no_branch) {
      refuse_null(node);
    }
    return put_size(to, node.null_branch);
  }
  if (node.branch != no_branch) {
    to = put_size(to, node.branch);
  }
  switch (node.form) {
    case Form::boolean: return store(to, node.at<bool>(row));
    case Form::int32: return put_long(to, node.at<int32_t>(row));
    case Form::int64: return put_long(to, node.at<int64_t>(row));
    case Form::float32: return store(to, node.at<float>(row));
    case Form::float64: return store(to, node.at<double>(row));
    case Form::bytes: to = put_size(to, node.at<std::string_view>(row).size()); [[fallthrough]];
    case Form::fixed: return copy_padded(to, node.at<std::string_view>(row));
    default: return put_nested(node, row, to);
  }
}

char* put_fields(std::span<const Node> fields, size_t row, char* to) {
  for (const Node& field : fields) {
    to = put(field, row, to);
  }
  return to;
}

char* put_nested(const Node& node, size_t row, char* to) {
  switch (node.form) {
    case Form::record: return put_fields(node.children, row, to);
    case Form::choice: return put_fields(node.children.subspan(node.at<int32_t>(row), 1), row, to);
    case Form::array: {
      const auto range = node.at<Range>(row);
      to = range.size > 0 ? put_size(to, range.size) : to;
      for (uint32_t item = range.start; item < range.end(); ++item) {
        to = put_fields(node.children, item, to);
      }
      return put_size(to, 0);
    }
    default: return to;
  }
}

class Binder {
 public:
  Binder(Zone zone, Arena& arena) : zone_{zone}, arena_{arena} {}

  Node bind(const Schema& schema, const Vector& values, std::string_view name) {
    room_ += values.size * 3 * longest_long;
    const Schema& plain = schema.without_null();
    Node node;
    if (values.type == Meaning::tagged_union) {
      node = bind_tagged(schema, values, name);
    } else if (plain.form == Form::null) {
      // Whatever the type, there is only one value to write.
      if (values.size > 0 && (!values.nulls || std::memchr(values.nulls, 0, values.size))) {
        fail("{} has a value, but its Avro type is null", describe(name));
      }
    } else if (values.type == Kind::tuple && values.fields().size() == 1 && plain.form != Form::record &&
               plain.form != Form::choice) {
      // A bag's items are always tuples, so one of one field also stands for that field.
      return bind(schema, values.children[0], name);
    } else if (plain.form == Form::choice || values.type == Kind::open_tuple || values.type == Kind::dynamic ||
               (values.type == Kind::bytes && values.type.is_untyped() && plain.form != Form::bytes)) {
      return bind_boxed(schema, values, name);
    } else {
      node = is_nested(plain.form) ? bind_nested(plain, values, name) : bind_leaf(plain, values, name);
      node.nulls = values.nulls;
    }
    if (schema.form == Form::choice && node.form != Form::choice) {
      node.branch = branch_of(schema, plain);
    }
    node.null_branch = schema.null_branch().value_or(no_branch);
    node.name = name;
    return node;
  }

  /// At least what all the nodes write.
  [[nodiscard]] size_t room() const { return room_; }

 private:
  static size_t branch_of(const Schema& choice, const Schema& branch) {
    return std::ranges::find(choice.members, &branch) - choice.members.begin();
  }

  [[noreturn]] static void refuse_type(const Schema& schema, Type type, std::string_view name) {
    fail("{} is of type {}, which cannot be stored as Avro's {}", describe(name), spell(type), form_name(schema.form));
  }

  [[noreturn]] static void refuse_value(const Schema& schema, const Vector& values, size_t row, std::string_view name) {
    ByteBuffer text;
    append_text(values, row, text);
    std::vector<std::string> defined;
    fail("{} is {}, which does not fit its Avro schema, {}", describe(name), quote(text.view()),
         quote(schema_json(schema, defined)));
  }

  Node bind_tagged(const Schema& schema, const Vector& values, std::string_view name) {
    const std::vector<const Schema*> alternatives = schema.alternatives();
    if (schema.form != Form::choice || alternatives.size() + 1 != values.fields().size()) {
      refuse_type(schema, values.type, name);
    }
    const auto children = arena_.allocate_span<Node>(alternatives.size());
    for (size_t i = 0; i < children.size(); ++i) {
      children[i] = bind(*alternatives[i], values.children[i + 1], name);
      children[i].branch = branch_of(schema, *alternatives[i]);
      children[i].null_branch = schema.null_branch().value_or(no_branch);
    }
    return {.form = Form::choice, .data = values.children[0].data, .nulls = values.nulls, .children = children};
  }

  /// A null that does not fit is left to `put`, since it may lie within a null that does.
  Node bind_boxed(const Schema& schema, const Vector& values, std::string_view name) {
    const Vector boxes = to_dynamic(values, arena_);
    auto* stored = arena_.allocate<std::string_view>(values.size);
    ByteBuffer bytes{arena_.budget()};
    for (size_t row = 0; row < values.size; ++row) {
      bytes.clear();
      if (!values.is_null(row) && !append_boxed(schema, Dynamic{boxes.text(row)}, bytes)) {
        refuse_value(schema, values, row, name);
      }
      stored[row] = arena_.copy(bytes.view());
      room_ += bytes.size();
    }
    return {.form = Form::fixed,
            .data = stored,
            .nulls = values.nulls,
            .null_branch = schema.null_branch().value_or(no_branch),
            .name = name};
  }

  Node bind_nested(const Schema& schema, const Vector& values, std::string_view name) {
    if (schema.form == Form::record && values.type == Kind::tuple) {
      if (values.fields().size() != schema.fields.size()) {
        fail("{} has {} fields, but the Avro record {} has {}", describe(name), values.fields().size(),
             quote(schema.name), schema.fields.size());
      }
      const auto fields = arena_.allocate_span<Node>(schema.fields.size());
      for (size_t i = 0; i < fields.size(); ++i) {
        fields[i] = bind(*schema.fields[i].schema, values.children[i], schema.fields[i].name);
      }
      return {.form = Form::record, .children = fields};
    }
    const bool is_map = schema.form == Form::map;
    if (schema.form == Form::record || values.type != (is_map ? Kind::map : Kind::list)) {
      refuse_type(schema, values.type, name);
    }
    static const Schema key{Form::string};
    const Vector compact = compact_ranges(values, arena_);
    const auto parts = arena_.allocate_span<Node>(is_map ? 2 : 1);
    if (is_map) {
      parts[0] = bind(key, compact.elements().children[0], name);
    }
    parts.back() = bind(schema.item(), is_map ? compact.elements().children[1] : compact.elements(), name);
    return {.form = Form::array, .data = compact.data, .children = parts};
  }

  Node bind_leaf(const Schema& schema, const Vector& column, std::string_view name) {
    const Kind kind = stored_kind(column.type);
    const std::optional<Form> form = plain_form(kind);
    const bool is_text = schema.form >= Form::bytes;
    // Piggybank takes an int for a boolean.
    const bool widens =
        form && is_number(*form) && (is_number(schema.form) ? *form < schema.form : form == Form::int32 && !is_text);
    if (form != schema.form && !widens && !(is_text && kind >= Kind::string && kind <= Kind::big_decimal)) {
      refuse_type(schema, column.type, name);
    }
    Vector values = to_stored(column, schema, zone_, arena_);
    if (widens && schema.form == Form::boolean) {
      auto* flags = arena_.allocate<bool>(values.size);
      std::transform(values.values<int32_t>(), values.values<int32_t>() + values.size, flags,
                     [](int32_t number) { return number != 0; });
      values.data = flags;
    } else if (widens) {
      values = cast_vector(values, plain_kind(schema.form), arena_);
    }
    return is_text ? bind_text(schema, values, name) : Node{.form = schema.form, .data = values.data};
  }

  Node bind_text(const Schema& schema, const Vector& texts, std::string_view name) {
    if (schema.form == Form::enumeration) {
      auto* numbers = arena_.allocate<int32_t>(texts.size);
      for (size_t row = 0; row < texts.size; ++row) {
        const auto symbol = std::ranges::find(schema.symbols, texts.text(row));
        if (symbol == schema.symbols.end() && !texts.is_null(row)) {
          refuse_value(schema, texts, row, name);
        }
        numbers[row] = static_cast<int32_t>(symbol - schema.symbols.begin());
      }
      return {.form = Form::int32, .data = numbers};
    }
    size_t size = 0;
    for (size_t row = 0; row < texts.size; ++row) {
      size += texts.text(row).size();
      if (schema.form == Form::fixed && texts.text(row).size() != schema.size && !texts.is_null(row)) {
        refuse_value(schema, texts, row, name);
      }
    }
    room_ += size;
    return {.form = schema.form == Form::fixed ? Form::fixed : Form::bytes, .data = texts.data};
  }

  Zone zone_;
  Arena& arena_;
  size_t room_ = 0;
};

}  // namespace

tables::Records encode_records(const Schema& schema, const Vector& values, Zone zone, Arena& arena) {
  Binder binder{zone, arena};
  const Node root = binder.bind(schema, values, "");
  const std::span<const Node> fields = root.form == Form::record && !root.nulls && root.branch == no_branch
                                           ? std::span<const Node>{root.children}
                                           : std::span{&root, 1};
  const auto records = arena.allocate_span<std::string_view>(values.size);
  // `copy_padded` writes past its end.
  char* to = arena.allocate(binder.room() + values.size * sizeof(RecordSize) + 32);
  for (size_t row = 0; row < values.size; ++row) {
    char* const start = to;
    to = put_fields(fields, row, to + sizeof(RecordSize));
    store(start, static_cast<RecordSize>(sequence::checked_size(to - start - sizeof(RecordSize))));
    records[row] = {start, to};
  }
  arena.trim(to);
  return records;
}

Vector as_tuples(const Batch& rows, Type type) {
  return {.type = type, .size = rows.rows, .children = rows.columns.data()};
}

}  // namespace trotter::avro
