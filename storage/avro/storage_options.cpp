// The arguments of Pig's two AvroStorage classes.

#include <algorithm>
#include <sstream>

#include "runtime/error.hpp"
#include "storage/avro/avro_storage.hpp"
#include "storage/avro/formats.hpp"
#include "storage/catalog/names.hpp"
#include "storage/format/rows/parts.hpp"

namespace trotter {
namespace avro {
namespace {

constexpr std::string_view builtin_usage = "AvroStorage([schema or record name[, options]])";
constexpr std::string_view piggybank_usage = "AvroStorage([option[, value]]... or JSON object)";

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

bool is_json(std::string_view text) {
  return trimmed(text).find_first_of("{[\"") == 0;
}

StorageOptions builtin_options(const std::vector<std::string>& arguments, bool /*loads*/,
                               const Environment& environment) {
  expect_options(arguments, 0, 2, builtin_usage);
  StorageOptions options;
  if (!arguments.empty() && is_json(arguments[0])) {
    options.schema = parse_schema(arguments[0], "AvroStorage's first argument");
  } else if (!arguments.empty() && !arguments[0].empty()) {
    options.rules.record_name = arguments[0];
  }
  std::istringstream words{arguments.size() == 2 ? arguments[1] : ""};
  for (std::string word; words >> word;) {
    const auto is = [&](std::string_view letter, std::string_view name) {
      const std::string bare = word.substr(word.starts_with("--") ? 2 : 1);
      return word[0] == '-' && (bare == letter || bare == name);
    };
    const auto value = [&] {
      std::string next;
      if (!(words >> next)) {
        fail("AvroStorage's option {} needs a value", quote(word));
      }
      return next;
    };
    if (is("n", "namespace")) {
      options.rules.name_space = value();
    } else if (is("f", "schemafile")) {
      options.schema = read_schema_file(value(), environment);
    } else if (is("e", "examplefile")) {
      options.schema = schema_of_example(value(), options, environment);
    } else if (is("r", "allowrecursive")) {
      options.rules.allows_recursion = true;
    } else if (is("d", "doublecolons")) {
      options.rules.replaces_colons = true;
    } else if (is("c", "schemaclass")) {
      throw Error{{.message = "AvroStorage cannot take its schema from a Java class",
                   .hint = "save the schema in a file, and name that with -schemafile"}};
    } else {
      throw Error{{.message = fmt::format("AvroStorage has no option {}", quote(word)),
                   .hint = "its options are -namespace, -schemafile, -examplefile, -allowrecursive and -doublecolons"}};
    }
  }
  return options;
}

/// What `def:` finds: a named type, or else the field at a dotted path. Null if there is neither.
const Schema* find_definition(const SchemaDocument& document, std::string_view name) {
  for (const Schema& type : document.types) {
    if (!type.name.empty() && (type.name == name || type.short_name() == name)) {
      return &type;
    }
  }
  const Schema* found = document.root;
  while (!name.empty()) {
    const Schema* record = &found->without_null();
    while (record->form == Form::array || record->form == Form::map) {
      record = &record->item().without_null();
    }
    const std::string_view part = name.substr(0, name.find('.'));
    const auto field = std::ranges::find(record->fields, part, &RecordField::name);
    if (field == record->fields.end()) {
      return nullptr;
    }
    found = field->schema;
    name.remove_prefix(std::min(part.size() + 1, name.size()));
  }
  return found;
}

/// The value of a `fieldN`.
std::shared_ptr<const Schema> field_type(const std::string& value, const SchemaPtr& definitions) {
  if (fold_name(value) == "notnull") {
    return nullptr;
  }
  if (!value.starts_with("def:")) {
    const SchemaPtr schema = parse_schema(is_json(value) ? value : json_string(value), quote(value));
    return {schema, schema->root};
  }
  const Schema* found = definitions ? find_definition(*definitions, value.substr(4)) : nullptr;
  if (!found) {
    fail("{} names no type or field in the schema of AvroStorage's option 'data' or 'schema_file'", quote(value));
  }
  return {definitions, found};
}

/// Each option, with its value if it takes one.
std::vector<std::pair<std::string, std::string>> pair_options(const std::vector<std::string>& arguments) {
  if (arguments.size() == 1 && is_json(arguments[0])) {
    return json_members(arguments[0], "AvroStorage's argument");
  }
  std::vector<std::pair<std::string, std::string>> pairs;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::string name = fold_name(trimmed(arguments[i]));
    const bool is_flag = name == "no_schema_check" || name == "ignore_bad_files" || name == "multiple_schemas";
    if (!is_flag && ++i == arguments.size()) {
      fail("AvroStorage's option {} needs a value", quote(name));
    }
    pairs.emplace_back(name, is_flag ? "true" : trimmed(arguments[i]));
  }
  return pairs;
}

StorageOptions piggybank_options(const std::vector<std::string>& arguments, bool loads,
                                 const Environment& environment) {
  StorageOptions options{.rules = {.piggybank = true, .allows_recursion = true}};
  SchemaPtr definitions;
  std::map<size_t, std::string> fields;
  for (const auto& [written, value] : pair_options(arguments)) {
    const std::string name = fold_name(written);
    const auto flag = [&] { return choose_option({value}, 0, {"false", "true"}) == 1; };
    if (name == "schema") {
      options.schema = parse_schema(is_json(value) ? value : json_string(value), "AvroStorage's option 'schema'");
    } else if (name == "schema_uri") {
      options.schema = read_schema_file(value, environment);
    } else if (name == "same") {
      options.schema = loads ? options.schema : schema_of_example(value, options, environment);
    } else if (name == "data" || name == "schema_file") {
      definitions =
          name == "data" ? schema_of_example(value, options, environment) : read_schema_file(value, environment);
    } else if (name.starts_with("field")) {
      fields[parse_count(name.substr(5), "the number of a field")] = value;
    } else if (name == "nullable") {
      options.rules.nullable = flag();
    } else if (name == "ignore_bad_files") {
      options.skips_damage = flag();
    } else if (name == "multiple_schemas") {
      options.merges_schemas = flag();
    } else if (name != "no_schema_check" && name != "index" && name != "debug") {
      // Those three ask for nothing here: each file is read by its own schema, and each STORE keeps its own.
      throw Error{{.message = fmt::format("AvroStorage has no option {}", quote(written)),
                   .hint = "`trotter functions pig` lists its options"}};
    }
  }
  for (const auto& [position, value] : fields) {
    options.rules.field_types[position] = field_type(value, definitions);
  }
  return options;
}

FormatEntry with_options(FormatEntry entry,
                         StorageOptions (*read)(const std::vector<std::string>&, bool loads, const Environment&)) {
  entry.make_loader = [read](const auto& arguments, const auto& locations, const Environment& environment) {
    return make_loader(read(arguments, true, environment), locations, environment);
  };
  entry.make_storer = [read](const auto& arguments, const Environment& environment) {
    return make_storer(read(arguments, false, environment), environment);
  };
  return entry;
}

}  // namespace
}  // namespace avro

FormatEntry avro_storage_format() {
  return avro::with_options(
      {.names = {"AvroStorage"},
       .usage = avro::builtin_usage,
       .summary = "[Avro files](avro.md), with the schema of the first file, or one that is made from the rows. The "
                  "options are `-schemafile path`, `-examplefile path`, `-namespace name`, `-allowrecursive` and "
                  "`-doublecolons`."},
      avro::builtin_options);
}

FormatEntry piggybank_avro_storage_format() {
  return avro::with_options(
      {.names = {"org.apache.pig.piggybank.storage.avro.AvroStorage"},
       .usage = avro::piggybank_usage,
       .summary = "[Avro files](avro.md). The options `schema`, `schema_uri`, `same`, `data`, `schema_file`, `fieldN`, "
                  "`nullable`, `index` and `debug` take a value; `multiple_schemas`, `ignore_bad_files` and "
                  "`no_schema_check` take none."},
      avro::piggybank_options);
}

}  // namespace trotter
