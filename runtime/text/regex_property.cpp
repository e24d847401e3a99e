#include "runtime/text/regex_property.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <span>

namespace trotter {
namespace {

struct Property {
  std::string_view name;
  std::string_view members;
};

constexpr Property posix_classes[] = {
    {"ASCII", R"(\x00-\x7F)"}, {"Alnum", "0-9A-Za-z"},
    {"Alpha", "A-Za-z"},       {"Blank", R"(\x20\t)"},
    {"Digit", "0-9"},          {"Cntrl", R"(\x00-\x1F\x7F)"},
    {"Graph", R"(\x21-\x7E)"}, {"Lower", "a-z"},
    {"Print", R"(\x20-\x7E)"}, {"Punct", R"(\x21-\x2F\x3A-\x40\x5B-\x60\x7B-\x7E)"},
    {"Space", R"(\t-\r\x20)"}, {"Upper", "A-Z"},
    {"XDigit", "0-9A-Fa-f"},
};

constexpr Property java_classes[] = {
    {"L1", R"(\x00-\xFF)"},
    {"LC", R"(\p{L&})"},
    {"LD", R"(\p{L}\p{Nd})"},
    {"all", R"(\s\S)"},
    {"javaAlphabetic", R"(\p{Alphabetic})"},
    {"javaDefined", R"(\P{Cn})"},
    {"javaDigit", R"(\p{Nd})"},
    {"javaISOControl", R"(\p{Cc})"},
    {"javaIdentifierIgnorable", R"(\x00-\x08\x0E-\x1B\x7F-\x9F\p{Cf})"},
    {"javaIdeographic", R"(\p{Ideographic})"},
    {"javaJavaIdentifierPart", R"(\p{L}\p{Nl}\p{Sc}\p{Pc}\p{Nd}\p{Mc}\p{Mn}\x00-\x08\x0E-\x1B\x7F-\x9F\p{Cf})"},
    {"javaJavaIdentifierStart", R"(\p{L}\p{Nl}\p{Sc}\p{Pc})"},
    {"javaLetter", R"(\p{L})"},
    {"javaLetterOrDigit", R"(\p{L}\p{Nd})"},
    {"javaLowerCase", R"(\p{Lowercase})"},
    {"javaMirrored", R"(\p{Bidi_Mirrored})"},
    {"javaSpaceChar", R"(\p{Z})"},
    {"javaTitleCase", R"(\p{Lt})"},
    {"javaUnicodeIdentifierPart", R"(\p{ID_Continue}\x00-\x08\x0E-\x1B\x7F-\x9F\p{Cf})"},
    {"javaUnicodeIdentifierStart", R"(\p{ID_Start})"},
    {"javaUpperCase", R"(\p{Uppercase})"},
    {"javaWhitespace", R"(\t-\r\x1C-\x20\x{1680}\x{2000}-\x{2006}\x{2008}-\x{200A}\x{2028}\x{2029}\x{205F}\x{3000})"},
};

// These two tables are keyed by `folded` names.
constexpr Property unicode_properties[] = {
    {"alnum", R"(\p{Alphabetic}\p{Nd})"},
    {"alpha", R"(\p{Alphabetic})"},
    {"alphabetic", R"(\p{Alphabetic})"},
    {"assigned", R"(\P{Cn})"},
    {"blank", R"(\t\p{Zs})"},
    {"cntrl", R"(\p{Cc})"},
    {"control", R"(\p{Cc})"},
    {"digit", R"(\p{Nd})"},
    {"graph", R"(^\p{Z}\p{Cc}\p{Cn})"},
    {"hexdigit", R"(\p{Nd}\p{Hex_Digit})"},
    {"ideographic", R"(\p{Ideographic})"},
    {"joincontrol", R"(\p{Join_Control})"},
    {"letter", R"(\p{L})"},
    {"lower", R"(\p{Lowercase})"},
    {"lowercase", R"(\p{Lowercase})"},
    {"noncharactercodepoint", R"(\p{Noncharacter_Code_Point})"},
    {"print", R"(^\p{Zl}\p{Zp}\p{Cc}\p{Cn})"},
    {"punct", R"(\p{P})"},
    {"punctuation", R"(\p{P})"},
    {"space", R"(\p{White_Space})"},
    {"titlecase", R"(\p{Lt})"},
    {"upper", R"(\p{Uppercase})"},
    {"uppercase", R"(\p{Uppercase})"},
    {"whitespace", R"(\p{White_Space})"},
    {"word", R"(\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\p{Join_Control})"},
    {"xdigit", R"(\p{Nd}\p{Hex_Digit})"},
};

// PCRE2 knows no blocks. These are the ones that scripts use.
constexpr Property blocks[] = {
    {"basiclatin", R"(\x00-\x7F)"},
    {"latin1supplement", R"(\x80-\xFF)"},
    {"latinextendeda", R"(\x{100}-\x{17F})"},
    {"latinextendedb", R"(\x{180}-\x{24F})"},
    {"combiningdiacriticalmarks", R"(\x{300}-\x{36F})"},
    {"greek", R"(\x{370}-\x{3FF})"},
    {"greekandcoptic", R"(\x{370}-\x{3FF})"},
    {"cyrillic", R"(\x{400}-\x{4FF})"},
    {"armenian", R"(\x{530}-\x{58F})"},
    {"hebrew", R"(\x{590}-\x{5FF})"},
    {"arabic", R"(\x{600}-\x{6FF})"},
    {"devanagari", R"(\x{900}-\x{97F})"},
    {"bengali", R"(\x{980}-\x{9FF})"},
    {"tamil", R"(\x{B80}-\x{BFF})"},
    {"thai", R"(\x{E00}-\x{E7F})"},
    {"hanguljamo", R"(\x{1100}-\x{11FF})"},
    {"latinextendedadditional", R"(\x{1E00}-\x{1EFF})"},
    {"generalpunctuation", R"(\x{2000}-\x{206F})"},
    {"currencysymbols", R"(\x{20A0}-\x{20CF})"},
    {"miscellaneoussymbols", R"(\x{2600}-\x{26FF})"},
    {"dingbats", R"(\x{2700}-\x{27BF})"},
    {"cjksymbolsandpunctuation", R"(\x{3000}-\x{303F})"},
    {"hiragana", R"(\x{3040}-\x{309F})"},
    {"katakana", R"(\x{30A0}-\x{30FF})"},
    {"cjkunifiedideographsextensiona", R"(\x{3400}-\x{4DBF})"},
    {"cjkunifiedideographs", R"(\x{4E00}-\x{9FFF})"},
    {"hangulsyllables", R"(\x{AC00}-\x{D7AF})"},
    {"privateusearea", R"(\x{E000}-\x{F8FF})"},
    {"cjkcompatibilityideographs", R"(\x{F900}-\x{FAFF})"},
    {"halfwidthandfullwidthforms", R"(\x{FF00}-\x{FFEF})"},
    {"specials", R"(\x{FFF0}-\x{FFFF})"},
    {"miscellaneoussymbolsandpictographs", R"(\x{1F300}-\x{1F5FF})"},
    {"emoticons", R"(\x{1F600}-\x{1F64F})"},
};

std::optional<std::string> look_up(std::span<const Property> table, std::string_view name) {
  const auto found = std::ranges::find(table, name, &Property::name);
  return found == table.end() ? std::nullopt : std::optional{std::string{found->members}};
}

/// Its letters and digits alone, in lower case.
std::string folded(std::string_view name) {
  std::string result;
  for (const unsigned char letter : name) {
    if (std::isalnum(letter)) {
      result += static_cast<char>(std::tolower(letter));
    }
  }
  return result;
}

std::optional<std::string> category(std::string_view name) {
  if ((name.size() == 1 || (name.size() == 2 && name[1] >= 'a' && name[1] <= 'z')) &&
      std::string_view{"CLMNPSZ"}.contains(name[0])) {
    return fmt::format("\\p{{{}}}", name);
  }
  return look_up(java_classes, name).or_else([&] { return look_up(posix_classes, name); });
}

std::optional<std::string> script(std::string_view name) {
  return fmt::format("\\p{{sc:{}}}", folded(name));
}

}  // namespace

std::optional<std::string> java_property_members(std::string_view name, bool unicode) {
  if (const size_t equals = name.find('='); equals != std::string_view::npos) {
    const std::string key = folded(name.substr(0, equals));
    const std::string_view value = name.substr(equals + 1);
    if (key == "sc" || key == "script") {
      return script(value);
    }
    if (key == "blk" || key == "block") {
      return look_up(blocks, folded(value));
    }
    return key == "gc" || key == "generalcategory" ? category(value) : std::nullopt;
  }
  if (name.starts_with("In")) {
    return look_up(blocks, folded(name.substr(2)));
  }
  if (name.starts_with("Is")) {
    name.remove_prefix(2);
    return look_up(unicode_properties, folded(name)).or_else([&] { return category(name); }).or_else([&] {
      return script(name);
    });
  }
  return (unicode ? look_up(unicode_properties, folded(name)) : std::nullopt).or_else([&] { return category(name); });
}

}  // namespace trotter
