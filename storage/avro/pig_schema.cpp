#include "storage/avro/pig_schema.hpp"

#include <algorithm>

#include "runtime/error.hpp"

namespace trotter::avro {
namespace {

constexpr std::string_view wrapper_name = "PIG_WRAPPER";

class TypeFinder {
 public:
  explicit TypeFinder(const PigRules& rules) : rules_{rules} {}

  Type type_of(const Schema& nullable) {
    const Schema& schema = nullable.without_null();
    switch (schema.form) {
      case Form::record: return tuple_of(schema);
      case Form::array: return bag_of(schema.item().without_null());
      case Form::map: return Type::map(rules_.piggybank ? Kind::dynamic : type_of(schema.item()));
      case Form::choice: return Kind::dynamic;
      case Form::null: return rules_.piggybank ? Kind::int32 : Kind::bytes;
      default: return plain_kind(schema.form);
    }
  }

 private:
  Type tuple_of(const Schema& record) {
    if (std::ranges::contains(within_, &record)) {
      if (!rules_.allows_recursion) {
        throw Error{{.message = fmt::format("the Avro record {} holds itself", quote(record.name)),
                     .hint = "to load the inner records as tuples with no schema, write AvroStorage('', '-r')"}};
      }
      return rules_.piggybank ? Kind::dynamic : Type::open_tuple(Kind::dynamic);
    }
    within_.push_back(&record);
    std::vector<Field> fields;
    for (const RecordField& field : record.fields) {
      fields.emplace_back(field.name, type_of(*field.schema));
    }
    within_.pop_back();
    return Type::tuple(std::move(fields));
  }

  Type bag_of(const Schema& item) {
    const Type type = type_of(item);
    const std::string name{rules_.piggybank ? "ARRAY_ELEM" : is_nested(item.form) ? item.short_name() : ""};
    if (item.form == Form::record) {
      return Type::list(type.is_tuple() ? type : Type::open_tuple(Kind::dynamic), name);
    }
    return Type::bag({{name, type}}, rules_.piggybank ? std::string{wrapper_name} : name);
  }

  const PigRules& rules_;
  std::vector<const Schema*> within_;
};

class SchemaWriter {
 public:
  explicit SchemaWriter(const PigRules& rules) : rules_{rules} {}

  std::string row(std::span<const Field> fields) {
    if (const auto beyond = rules_.field_types.lower_bound(fields.size()); beyond != rules_.field_types.end()) {
      fail("AvroStorage has the option field{}, but the rows have only {} fields", beyond->first, fields.size());
    }
    if (rules_.piggybank && fields.size() == 1 && rules_.field_types.empty()) {
      return nullable(fields[0].type, fields[0].name);
    }
    const std::string& space = rules_.name_space;
    return record(fields, space.empty() ? rules_.record_name : space + '.' + rules_.record_name, rules_.field_types);
  }

 private:
  std::string record(std::span<const Field> fields, std::string name, const decltype(PigRules::field_types)& given) {
    const std::string stem = name.substr(name.rfind('.') + 1);
    const size_t uses = uses_[rules_.piggybank ? "" : stem]++;
    name = rules_.piggybank ? fmt::format("TUPLE_{}", uses) : uses > 0 ? fmt::format("{}_{}", name, uses) : name;
    std::vector<std::string> listed;
    for (size_t i = 0; i < fields.size(); ++i) {
      const std::string label = label_of(fields[i], fmt::format("{}_{}", rules_.piggybank ? "FIELD" : stem, i));
      const auto chosen = given.find(i);
      listed.push_back(field_json(label, chosen == given.end() ? nullable(fields[i].type, label)
                                         : chosen->second      ? schema_json(*chosen->second, defined_)
                                                               : plain(fields[i].type, label)));
    }
    return record_json(name, listed);
  }

  [[nodiscard]] std::string label_of(const Field& field, const std::string& otherwise) const {
    std::string label = field.name.empty() ? otherwise : field.name;
    if (rules_.replaces_colons) {
      std::ranges::replace(label, ':', '_');
    } else if (label.contains(':')) {
      throw Error{{.message = fmt::format("Avro does not allow the name {}", quote(label)),
                   .hint = rules_.piggybank ? "rename the field with AS"
                                            : "rename the field with AS, or write AvroStorage('', '-d')"}};
    }
    return label;
  }

  std::string nullable(Type type, const std::string& name) {
    return rules_.nullable ? nullable_json(plain(type, name)) : plain(type, name);
  }

  std::string plain(Type type, const std::string& name) {
    if (type == Kind::tuple) {
      return record(type.fields(), name, {});
    }
    if (type == Kind::list && type.element() == Kind::tuple) {
      const Field& tuple = type.fields()[0];
      const bool unwraps = tuple.name == wrapper_name && tuple.type.fields().size() == 1;
      return collection_json(Form::array, !rules_.piggybank
                                              ? plain(tuple.type, name)
                                              : nullable(unwraps ? tuple.type.fields()[0].type : tuple.type, name));
    }
    if (type == Kind::map && !type.map_value().is_untyped()) {
      return collection_json(Form::map, nullable(type.map_value(), name));
    }
    const std::optional<Form> form = type == Kind::datetime  ? Form::int64
                                     : type == Kind::dynamic ? Form::bytes
                                                             : plain_form(type.kind());
    if (!form) {
      throw Error{{.message = fmt::format("Avro has no type for the field {}, which is {}", quote(name), spell(type)),
                   .hint = type.is_nested() ? "give its members types, or give AvroStorage a schema"
                                            : "cast it to chararray or double"}};
    }
    return json_string(form_name(*form));
  }

  const PigRules& rules_;
  std::map<std::string, size_t> uses_;
  std::vector<std::string> defined_;
};

class Merger {
 public:
  explicit Merger(SchemaDocument& document) : types_{document.types} {}

  /// Null is left out of unions, since any field may be null once it is loaded.
  const Schema* merge(const Schema& first, const Schema& second, std::string_view name) {
    const Schema& a = first.without_null();
    const Schema& b = second.without_null();
    if (const auto known = merged_.find({&a, &b}); known != merged_.end()) {
      return known->second;
    }
    if (a.form == Form::choice || b.form == Form::null ||
        (is_number(a.form) && is_number(b.form) && a.form >= b.form)) {
      return &a;
    }
    if (b.form == Form::choice || a.form == Form::null || (is_number(a.form) && is_number(b.form))) {
      return &b;
    }
    if (prints_as_text(a) && prints_as_text(b)) {
      return &types_.emplace_back(Form::string);
    }
    if (a.form != b.form || a.size != b.size) {
      fail("the files' Avro schemas cannot be merged: {} is {} in one and {} in another",
           name.empty() ? "a row" : quote(name), form_name(a.form), form_name(b.form));
    }
    Schema& both = types_.emplace_back(a);
    merged_[{&a, &b}] = &both;
    if (a.form == Form::record) {
      merge_fields(both, b);
    } else if (is_nested(a.form)) {
      both.members = {merge(a.item(), b.item(), name)};
    }
    return &both;
  }

 private:
  static bool prints_as_text(const Schema& schema) {
    return is_number(schema.form) || plain_kind(schema.form) == Kind::string;
  }

  void merge_fields(Schema& both, const Schema& other) {
    for (const RecordField& field : other.fields) {
      const auto same = std::ranges::find(both.fields, field.name, &RecordField::name);
      if (same == both.fields.end()) {
        both.fields.push_back(field);
        continue;
      }
      same->schema = merge(*same->schema, *field.schema, field.name);
      if (!same->stored_default) {
        same->default_json = field.default_json;
        same->stored_default = field.stored_default;
      }
    }
    for (RecordField& field : both.fields) {
      field.default_json = field.stored_default ? field.default_json : "null";
    }
  }

  std::deque<Schema>& types_;
  std::map<std::pair<const Schema*, const Schema*>, const Schema*> merged_;
};

}  // namespace

std::vector<Field> pig_fields(const Schema& schema, const PigRules& rules) {
  const Schema& row = schema.without_null();
  const Type type = TypeFinder{rules}.type_of(row);
  if (row.form == Form::record) {
    return {type.fields().begin(), type.fields().end()};
  }
  return {{std::string{rules.piggybank ? "FIELD" : row.short_name()}, type}};
}

SchemaPtr schema_of_rows(std::span<const Field> fields, const PigRules& rules) {
  return parse_schema(SchemaWriter{rules}.row(fields), "what the fields give");
}

SchemaPtr merge_schemas(std::span<const SchemaPtr> schemas) {
  struct Merged : SchemaDocument {
    /// Its types point into these.
    std::vector<SchemaPtr> sources;
  };
  const auto merged = std::make_shared<Merged>();
  merged->sources.assign(schemas.begin(), schemas.end());
  merged->root = schemas[0]->root;
  for (const SchemaPtr& schema : schemas.subspan(1)) {
    merged->root = Merger{*merged}.merge(*merged->root, *schema->root, "");
  }
  return merged;
}

}  // namespace trotter::avro
