// Schema resolution. It gives the steps that copy a batch's values into plain vectors, and a conversion of whole
// vectors to the type that is wanted.

#include "storage/avro/decoder.hpp"

#include <algorithm>

#include "runtime/error.hpp"
#include "storage/avro/steps.hpp"
#include "storage/catalog/names.hpp"
#include "storage/table/serde/reading.hpp"
#include "udf/core/cast.hpp"

namespace trotter::avro {
namespace {

using Op = Step::Op;

struct Reading {
  Step step;
  /// Of the step's builder.
  Type plain;
  Conversion convert;
};

Reading nulls(Type wanted) {
  return {{}, Kind::boolean, [wanted](const Vector& plain, Arena& arena) {
            return null_vector(wanted, plain.size, arena);
          }};
}

Reading followed_by(Reading reading, Conversion next) {
  reading.convert = [first = std::move(reading.convert), next = std::move(next)](const Vector& plain, Arena& arena) {
    return next(first(plain, arena), arena);
  };
  return reading;
}

/// A union of null and one other type needs no step of its own.
uint8_t null_byte_of(const Schema& writer) {
  return writer.members.size() == 2 && writer.null_branch() ? 2 * writer.null_branch().value_or(0) : Step::never_null;
}

Step skipping(const Schema& writer) {
  const uint8_t null_byte = null_byte_of(writer);
  const Schema& value = null_byte == Step::never_null ? writer : writer.without_null();
  const Op op = value.form == Form::int32 || value.form == Form::int64    ? Op::skip_number
                : value.form == Form::bytes || value.form == Form::string ? Op::skip_bytes
                                                                          : Op::skip;
  return {.op = op, .null_byte = null_byte, .schema = &value};
}

const RecordField* find_field(const Schema& record, std::string_view name, std::span<const std::string> aliases = {}) {
  const std::span fields = record.fields;
  auto found = std::ranges::find(fields, name, &RecordField::name);
  if (found == fields.end()) {
    found = std::ranges::find_first_of(fields, aliases, {}, &RecordField::name);
  }
  if (found == fields.end()) {
    found = std::ranges::find(fields, fold_name(name), [](const RecordField& field) { return fold_name(field.name); });
  }
  return found == fields.end() ? nullptr : &*found;
}

/// Which of a union's alternatives takes a writer's type: the same one, or else the first that it is promoted to.
std::optional<size_t> find_alternative(const Schema& writer, std::span<const Schema* const> alternatives) {
  const auto closeness = [&](const Schema* other) {
    const auto is_text = [](Form form) { return form == Form::bytes || form == Form::string; };
    return other->form == writer.form ? 2 + (other->short_name() == writer.short_name())
           : is_text(writer.form)     ? is_text(other->form)
                                      : is_number(writer.form) && is_number(other->form) && other->form > writer.form;
  };
  const auto best = std::ranges::max_element(alternatives, {}, closeness);
  return closeness(*best) > 0 ? std::optional<size_t>{best - alternatives.begin()} : std::nullopt;
}

/// For each row, the value of the one branch that is not null.
Vector merge_branches(const Vector& plain, std::span<const Conversion> conversions, Arena& arena) {
  const auto parts = arena.allocate_span<Vector>(conversions.size());
  const auto rows = arena.allocate_span<uint32_t>(plain.size);
  std::ranges::fill(rows, no_row);
  for (size_t i = 0; i < parts.size(); ++i) {
    parts[i] = conversions[i](plain.children[i], arena);
    for (size_t row = 0; row < plain.size; ++row) {
      rows[row] = plain.children[i].is_null(row) ? rows[row] : i * plain.size + row;
    }
  }
  return take_or_null(concatenate(parts, arena), rows, arena);
}

Vector tag_values(const Vector& values, size_t tag, Type type, Arena& arena) {
  const auto fields = arena.allocate_span<Vector>(type.fields().size());
  auto* tags = arena.allocate<int32_t>(values.size);
  std::fill_n(tags, values.size, tag);
  fields[0] = {.type = type.fields()[0].type, .size = values.size, .data = tags};
  for (size_t i = 1; i < fields.size(); ++i) {
    fields[i] = i == tag + 1 ? values : null_vector(type.fields()[i].type, values.size, arena);
  }
  return with_nulls(tuple_vector(type, fields, values.size, arena), values.nulls, arena);
}

/// From the numbers of the writer's symbols to their text.
Conversion spell_symbols(const Schema& writer, const Schema& reader) {
  const auto storage = std::make_shared<Arena>();
  std::vector<std::optional<std::string_view>> texts;
  for (const std::string& symbol : writer.symbols) {
    const bool known = reader.form != Form::enumeration || std::ranges::contains(reader.symbols, symbol);
    const std::string& text = known ? symbol : reader.default_symbol;
    texts.push_back(text.empty() ? std::nullopt : std::optional{storage->copy(text)});
  }
  return [storage, texts, &writer](const Vector& numbers, Arena& arena) {
    auto* values = arena.allocate_zeroed<std::string_view>(numbers.size);
    for (size_t row = 0; row < numbers.size; ++row) {
      const int32_t number = numbers.values<int32_t>()[row];
      if (numbers.is_null(row)) {
        continue;
      }
      const std::optional<std::string_view>& text = texts[number];
      if (!text) {
        reject(fmt::format("it holds the symbol {}, which the reader's schema lacks", quote(writer.symbols[number])));
      }
      values[row] = *text;
    }
    return Vector{.type = Kind::bytes, .size = numbers.size, .data = values, .nulls = numbers.nulls};
  };
}

class Resolver {
 public:
  explicit Resolver(const Calendar& calendar) : calendar_{calendar} {}

  /// `name` is that of the nearest field, for messages.
  Reading resolve(const Schema& writer, const Schema& nullable_reader, Type wanted, std::string_view name) const {
    const Schema& reader = nullable_reader.without_null();
    if (wanted == Kind::dynamic || wanted == Kind::open_tuple) {
      return {{.op = Op::boxed, .schema = &writer}, Kind::dynamic, [wanted](const Vector& plain, Arena& arena) {
                return cast_vector(plain, wanted, arena);
              }};
    }
    if (writer.form == Form::null) {
      return nulls(wanted);
    }
    if (const uint8_t null_byte = null_byte_of(writer); null_byte != Step::never_null) {
      Reading reading = resolve(writer.without_null(), reader, wanted, name);
      reading.step.null_byte = null_byte;
      return reading;
    }
    if (writer.form == Form::choice) {
      return resolve_branches(writer, reader, wanted, name);
    }
    std::optional<Reading> reading = wanted == Meaning::tagged_union ? resolve_tagged(writer, reader, wanted, name)
                                     : is_nested(writer.form)        ? resolve_nested(writer, reader, wanted, name)
                                                                     : resolve_leaf(writer, reader, wanted);
    if (!reading) {
      reject(fmt::format("it has {} as {}, which cannot be read as {}", name.empty() ? "its rows" : quote(name),
                         spell(writer), spell(reader)));
    }
    return std::move(*reading);
  }

 private:
  static std::string_view spell(const Schema& schema) {
    return schema.logical_type.empty() ? form_name(schema.form) : schema.logical_type;
  }

  /// A branch that does not resolve is a fault only when a value takes it.
  Reading resolve_branches(const Schema& writer, const Schema& reader, Type wanted, std::string_view name) const {
    Step step{.op = Op::choice};
    std::vector<Field> plain;
    std::vector<Conversion> conversions;
    for (const Schema* branch : writer.members) {
      Reading reading = nulls(wanted);
      try {
        reading = resolve(*branch, reader, wanted, name);
      } catch (const Malformed& fault) {
        reading.step = {.op = Op::refuse, .stored = fault.cause};
      }
      step.steps.push_back(std::move(reading.step));
      plain.emplace_back("", reading.plain);
      conversions.push_back(std::move(reading.convert));
    }
    return {std::move(step), Type::tuple(std::move(plain)), [conversions](const Vector& branches, Arena& arena) {
              return merge_branches(branches, conversions, arena);
            }};
  }

  std::optional<Reading> resolve_tagged(const Schema& writer, const Schema& reader, Type wanted,
                                        std::string_view name) const {
    const std::vector<const Schema*> alternatives = reader.alternatives();
    const std::optional<size_t> found = find_alternative(writer, alternatives);
    if (!found || alternatives.size() + 1 != wanted.fields().size()) {
      return std::nullopt;
    }
    return followed_by(
        resolve(writer, *alternatives[*found], wanted.fields()[*found + 1].type, name),
        [tag = *found, wanted](const Vector& values, Arena& arena) { return tag_values(values, tag, wanted, arena); });
  }

  [[nodiscard]] std::optional<Reading> resolve_leaf(const Schema& writer, const Schema& reader, Type wanted) const {
    const Conversion convert = read_leaf_as(writer, reader, wanted, calendar_);
    if (!convert) {
      return std::nullopt;
    }
    if (writer.form == Form::enumeration) {
      return followed_by({{.op = Op::symbol, .schema = &writer}, Kind::int32, spell_symbols(writer, reader)}, convert);
    }
    constexpr Op ops[] = {Op::null,    Op::boolean, Op::int32, Op::int64, Op::float32,
                          Op::float64, Op::bytes,   Op::bytes, Op::fixed};
    return Reading{{.op = ops[std::to_underlying(writer.form)], .schema = &writer},
                   writer.form == Form::string ? Kind::bytes : plain_kind(writer.form),
                   convert};
  }

  std::optional<Reading> resolve_nested(const Schema& writer, const Schema& reader, Type wanted,
                                        std::string_view name) const {
    const Kind kind = writer.form == Form::record ? Kind::tuple : writer.form == Form::map ? Kind::map : Kind::list;
    if (reader.form != writer.form || wanted != kind) {
      return std::nullopt;
    }
    return kind == Kind::tuple ? resolve_record(writer, reader, wanted)
           : kind == Kind::map ? resolve_map(writer, reader, wanted, name)
                               : resolve_array(writer, reader, wanted, name);
  }

  Reading resolve_map(const Schema& writer, const Schema& reader, Type wanted, std::string_view name) const {
    static const Schema key{Form::string};
    Reading values = resolve(writer.item(), reader.item(), wanted.map_value(), name);
    const Conversion keys = resolve(key, key, wanted.map_key(), name).convert;
    return {{.op = Op::map, .steps = {std::move(values.step)}},
            Type::bag({{"", Kind::bytes}, {"", values.plain}}),
            [wanted, keys, convert = std::move(values.convert)](const Vector& plain, Arena& arena) {
              const std::span<const Vector> entries = plain.elements().fields();
              return tables::map_vector(wanted, plain, keys(entries[0], arena), convert(entries[1], arena), arena);
            }};
  }

  /// A bag's tuples are its records, or else hold its items. None is null.
  Reading resolve_array(const Schema& writer, const Schema& reader, Type wanted, std::string_view name) const {
    const Type element = wanted.element();
    const bool is_bag = wanted != Meaning::array && element == Kind::tuple;
    const bool wraps = is_bag && reader.item().without_null().form != Form::record;
    Reading items = resolve(writer.item(), reader.item(), wraps ? element.fields()[0].type : element, name);
    return {{.op = Op::array, .steps = {std::move(items.step)}},
            Type::list(items.plain),
            [=, convert = std::move(items.convert)](const Vector& plain, Arena& arena) {
              Vector values = convert(plain.elements(), arena);
              if (is_bag) {
                values = tuple_vector(element, wraps ? std::span{&values, 1} : values.fields(), values.size, arena);
              }
              return ranged_vector(wanted, {plain.values<Range>(), plain.size}, plain.nulls, values, arena);
            }};
  }

  [[nodiscard]] Reading resolve_missing(const RecordField& field, Type wanted) const {
    if (field.stored_default && field.default_json != "null") {
      Reading reading = resolve(*field.stored_default->schema, *field.schema, wanted, field.name);
      reading.step = {.op = Op::constant,
                      .steps = {std::move(reading.step)},
                      .stored = field.stored_default->bytes + std::string(block_padding, '\0')};
      return reading;
    }
    if (field.default_json != "null" && !field.schema->null_branch()) {
      reject(fmt::format("it has no field {}, and the reader's schema gives that no valid default", quote(field.name)));
    }
    return nulls(wanted);
  }

  [[nodiscard]] Reading resolve_record(const Schema& writer, const Schema& reader, Type wanted) const {
    Step step{.op = Op::record};
    for (const RecordField& field : writer.fields) {
      step.steps.push_back(skipping(*field.schema));
    }
    std::vector<Field> plain;
    std::vector<Conversion> conversions;
    for (const auto& [name, type] : wanted.fields()) {
      const RecordField* asked = find_field(reader, name);
      if (!asked) {
        reject(fmt::format("the reader's schema has no field {}", quote(name)));
      }
      const RecordField* written = find_field(writer, asked->name, asked->aliases);
      // A field is read once, and belongs first to the reader's field of exactly its name.
      if (written && written->name != asked->name &&
          (std::ranges::contains(reader.fields, written->name, &RecordField::name) ||
           step.steps[written - writer.fields.data()].op < Op::skip_number)) {
        written = nullptr;
      }
      Reading reading = written ? resolve(*written->schema, *asked->schema, type, name) : resolve_missing(*asked, type);
      reading.step.field = plain.size();
      (written ? step.steps[written - writer.fields.data()] : step.steps.emplace_back()) = std::move(reading.step);
      plain.emplace_back("", reading.plain);
      conversions.push_back(std::move(reading.convert));
    }
    return {std::move(step), Type::tuple(std::move(plain)), [wanted, conversions](const Vector& tuples, Arena& arena) {
              const auto fields = arena.allocate_span<Vector>(conversions.size());
              for (size_t i = 0; i < fields.size(); ++i) {
                fields[i] = conversions[i](tuples.children[i], arena);
              }
              return Vector{.type = wanted, .size = tuples.size, .nulls = tuples.nulls, .children = fields.data()};
            }};
  }

  const Calendar& calendar_;
};

}  // namespace

struct Decoder::Plan : Reading {};

Decoder::Decoder(const Schema& writer, const Schema& reader, Type wanted, const Calendar& calendar)
    : plan_{std::make_unique<Plan>(Resolver{calendar}.resolve(writer, reader, wanted, ""))} {}

Decoder::~Decoder() = default;

Vector Decoder::take(Cursor& bytes, size_t count, Arena& arena) const {
  VectorBuilder plain{plan_->plain, arena, count};
  run_steps(plan_->step, bytes, count, plain);
  return plan_->convert(plain.finish(), arena);
}

}  // namespace trotter::avro
