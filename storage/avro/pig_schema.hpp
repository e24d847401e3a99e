#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "storage/avro/schema.hpp"

// Between Avro's schemas and Pig's, as its two AvroStorage classes go. All throw Error for what the other side lacks.

namespace trotter::avro {

struct PigRules {
  /// Piggybank's class has its own names, leaves maps untyped, and stores a row of one field as that field.
  bool piggybank = false;
  bool allows_recursion = false;

  // The rest are for storing.
  std::string record_name = "pig_output";
  std::string name_space;
  /// Whether `a::b` becomes `a__b`.
  bool replaces_colons = false;
  bool nullable = true;
  /// The types of some of a row's fields, by position. Null stands for the usual type, made not nullable.
  std::map<size_t, std::shared_ptr<const Schema>> field_types;
};

/// The fields of the rows that a schema's values load as.
std::vector<Field> pig_fields(const Schema& schema, const PigRules& rules);
/// The schema in which rows are stored.
SchemaPtr schema_of_rows(std::span<const Field> fields, const PigRules& rules);
/// A schema that reads the values of all of these, of which there is at least one.
SchemaPtr merge_schemas(std::span<const SchemaPtr> schemas);

}  // namespace trotter::avro
