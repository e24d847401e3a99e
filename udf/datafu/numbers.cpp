#include "udf/datafu/numbers.hpp"

#include "runtime/error.hpp"
#include "runtime/text/number_text.hpp"
#include "udf/collection/bag_types.hpp"

namespace trotter {

void check_option_count(const Call& call, size_t least, size_t most) {
  const size_t given = call.options.size();
  if (given < least) {
    throw Error{
        Diagnostic{.message = fmt::format("{} needs {}{} constructor argument{}, not {}", call.name,
                                          least == most ? "" : "at least ", least, least == 1 ? "" : "s", given),
                   .hint = fmt::format("give it a name first: DEFINE f {}('...');", call.name)}};
  }
  check_counts(call, 0, any_number, most);
}

double fraction_option(const Call& call, size_t index) {
  const double fraction = parse_java<double>(call.options[index]).value_or(-1);
  if (!(fraction >= 0 && fraction <= 1)) {
    fail("constructor argument {} of {} must be a number from 0 to 1, not {}", index + 1, call.name,
         quote(call.options[index]));
  }
  return fraction;
}

Type number_parameter(const Call& call, size_t index, Type type) {
  if (const Type given = call.arguments[index].type; !given.is_number() && !given.is_untyped()) {
    fail("argument {} of {} must be a number, not {}", index + 1, call.name, spell(given));
  }
  return type;
}

Type number_bag_parameter(const Call& call, size_t position) {
  const Type bag = bag_parameter(call, 0);
  if (const Type given = field_type(call, bag.element(), position); !given.is_number() && !given.is_untyped()) {
    fail("{} needs a number in field ${} of its bag, not {}", call.name, position, spell(given));
  }
  return bag;
}

void refuse_null_number(std::string_view function) {
  throw Error{
      Diagnostic{.message = fmt::format("{} was given a null, or something else that is not a number", function),
                 .hint = "FILTER out such rows first, with IS NOT NULL"}};
}

}  // namespace trotter
