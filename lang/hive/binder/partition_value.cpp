#include "lang/hive/binder/partition_value.hpp"

#include "storage/catalog/names.hpp"
#include "udf/expr/shorthand.hpp"
#include "udf/hive/operations.hpp"
#include "udf/hive/types.hpp"

namespace trotter::hive {

std::string partition_value(const ast::Name& written, const TableColumn& key) {
  const Type type = parse_type(key.type);
  if (is_text(type) || written.text == default_partition_value) {
    return written.text;
  }
  if (type == Kind::boolean && fold_name(written.text) == "false") {
    // A cast would make any text true.
    return "false";
  }
  const ExprPtr value = hive::make_cast(text_constant(written.text), type, nullptr);
  const ExprPtr spelt = hive::make_cast(value, Kind::string, nullptr);
  if (is_null_constant(spelt)) {
    fail_at(written.span, "{} is not a value of the partition column {}, which is {}", quote(written.text),
            quote(key.name), key.type);
  }
  const auto text = spelt->value.as<std::string_view>();
  return type == Kind::boolean ? fold_name(text) : std::string{text};
}

}  // namespace trotter::hive
