#include <algorithm>
#include <utility>
#include <vector>

#include "runtime/error.hpp"
#include "runtime/text/script_text.hpp"
#include "runtime/time/field_text.hpp"
#include "udf/hive/types.hpp"

namespace trotter::hive {
namespace {

/// The types that take no parameters. A type's first name here is the one that it is shown by.
const std::vector<std::pair<std::string_view, Type>>& simple_types() {
  static const std::vector<std::pair<std::string_view, Type>> types{
      {"string", Kind::string},
      {"int", Kind::int32},
      {"bigint", Kind::int64},
      {"double", Kind::float64},
      {"float", Kind::float32},
      {"boolean", Kind::boolean},
      {"tinyint", Type::of(Meaning::int8)},
      {"smallint", Type::of(Meaning::int16)},
      {"date", Type::of(Meaning::date)},
      {"timestamp", Type::of(Meaning::timestamp)},
      {"binary", Type::of(Meaning::binary)},
      {"void", Type::of(Meaning::null)},
      {"interval_year_month", Type::of(Meaning::months)},
      {"interval_day_time", Type::of(Meaning::nanoseconds)},
      {"integer", Kind::int32},
      {"double precision", Kind::float64},
  };
  return types;
}

class TypeParser {
 public:
  explicit TypeParser(std::string_view text) : text_{text}, reader_{text} {}

  Type whole_type() {
    const Type type = next_type(0);
    skip_spaces();
    require(reader_.done());
    return type;
  }

 private:
  static constexpr int max_depth = 200;

  Type next_type(int depth) {
    if (depth >= max_depth) {
      fail("types are nested more than {} deep", max_depth);
    }
    const std::string word = script_text::to_lower(name_before("<>(),"));
    for (const auto& [name, type] : simple_types()) {
      if (word == name) {
        return type;
      }
    }
    if (word == "decimal" || word == "numeric") {
      const std::vector<int> numbers = parameters(0, 2);
      return numbers.empty() ? decimal_type() : decimal_type(numbers[0], numbers.size() == 2 ? numbers[1] : 0);
    }
    if (word == "char" || word == "varchar") {
      return (word == "char" ? char_type : varchar_type)(parameters(1, 1)[0]);
    }
    std::vector<Field> fields = members(word == "struct", depth + 1);
    if (word == "struct") {
      return Type::tuple(std::move(fields));
    }
    if (word == "array" && fields.size() == 1) {
      return Type::array(fields[0].type);
    }
    if (word == "map" && fields.size() == 2 && !fields[0].type.is_nested()) {
      return Type::map(fields[1].type, fields[0].type);
    }
    require(word == "uniontype");
    std::vector<Type> alternatives(fields.size());
    std::ranges::transform(fields, alternatives.begin(), &Field::type);
    return Type::tagged_union(alternatives);
  }

  std::vector<int> parameters(size_t least, size_t most) {
    std::vector<int> numbers;
    if (skip('(')) {
      do {
        skip_spaces();
        const auto number = reader_.number(9);
        require(static_cast<bool>(number));
        numbers.push_back(static_cast<int>(*number));
      } while (skip(','));
      require(skip(')'));
    }
    require(numbers.size() >= least && numbers.size() <= most);
    return numbers;
  }

  std::vector<Field> members(bool named, int depth) {
    std::vector<Field> fields;
    require(skip('<'));
    if (named && skip('>')) {
      return fields;
    }
    do {
      std::string name{named ? field_name() : ""};
      fields.push_back({std::move(name), next_type(depth)});
    } while (skip(','));
    require(skip('>'));
    return fields;
  }

  std::string_view field_name() {
    const bool quoted = skip('`');
    const std::string_view name = name_before(quoted ? "`" : ":<>,");
    require(!name.empty() && (!quoted || skip('`')) && skip(':'));
    return name;
  }

  std::string_view name_before(std::string_view marks) {
    skip_spaces();
    const std::string_view name = reader_.rest().substr(0, reader_.rest().find_first_of(marks));
    reader_.advance(name.size());
    return name.substr(0, name.find_last_not_of(spaces) + 1);
  }

  void skip_spaces() { reader_.advance(std::min(reader_.rest().find_first_not_of(spaces), reader_.rest().size())); }

  bool skip(char mark) {
    skip_spaces();
    return reader_.skip(mark);
  }

  void require(bool condition) const {
    if (!condition) {
      fail("{} is not a type", quote(text_));
    }
  }

  static constexpr std::string_view spaces = " \t\r\n";

  std::string_view text_;
  FieldReader reader_;
};

std::string member_names(std::span<const Field> fields, bool named) {
  std::string text;
  for (const Field& field : fields) {
    text += text.empty() ? "" : ",";
    if (named) {
      text += field.name.find_first_of(":<>,") == std::string::npos ? field.name + ":" : "`" + field.name + "`:";
    }
    text += type_name(field.type);
  }
  return "<" + text + ">";
}

Type text_type(Meaning meaning, std::string_view name, int length, int longest) {
  if (length < 1 || length > longest) {
    fail("the length of a {} must be from 1 to {}, not {}", name, longest, length);
  }
  return Type::of(meaning, length);
}

}  // namespace

Type decimal_type(int precision, int scale) {
  if (precision < 1 || precision > max_precision) {
    fail("the precision of a DECIMAL must be from 1 to {}, not {}", max_precision, precision);
  }
  if (scale < 0 || scale > precision) {
    fail("the scale of a DECIMAL must be from 0 to its precision, {}, not {}", precision, scale);
  }
  return Type::of(Meaning::decimal, precision, scale);
}

Type char_type(int length) {
  return text_type(Meaning::fixed_char, "CHAR", length, max_char_length);
}

Type varchar_type(int length) {
  return text_type(Meaning::varying_char, "VARCHAR", length, max_varchar_length);
}

Type parse_type(std::string_view name) {
  return TypeParser{name}.whole_type();
}

std::string type_name(Type type) {
  switch (type.meaning()) {
    case Meaning::decimal: return fmt::format("decimal({},{})", type.precision(), type.scale());
    case Meaning::fixed_char: return fmt::format("char({})", type.precision());
    case Meaning::varying_char: return fmt::format("varchar({})", type.precision());
    case Meaning::tagged_union: return "uniontype" + member_names(type.fields().subspan(1), false);
    default: break;
  }
  switch (type.kind()) {
    case Kind::tuple: return "struct" + member_names(type.fields(), true);
    case Kind::list: return "array" + member_names(type.fields(), false);
    case Kind::map: return "map" + member_names(type.element().fields(), false);
    default: break;
  }
  const auto found = std::ranges::find(simple_types(), type, &std::pair<std::string_view, Type>::second);
  return found == simple_types().end() ? spell(type) : std::string{found->first};
}

}  // namespace trotter::hive
