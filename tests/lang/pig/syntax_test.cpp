#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <random>

#include "lang/pig/preprocess/macros.hpp"
#include "lang/syntax/script_file.hpp"
#include "runtime/schema_text.hpp"

using Catch::Matchers::ContainsSubstring;

namespace trotter::pig {
namespace {

Expansion expand(std::string_view script) {
  const Environment environment;
  Parameters parameters;
  Macros macros{environment};
  ParsedScript parsed;
  macros.parse(parameters.substitute(decode_script("s.pig", script)), parameters, parsed);
  return macros.expand(parsed, parameters);
}

Diagnostic diagnose(std::string_view script) {
  try {
    expand(script);
  } catch (const Error& error) {
    return error.diagnostic();
  }
  return {.message = "no error"};
}

/// `line:column: message [hint]`
std::string mistake_in(std::string_view script) {
  const Diagnostic diagnostic = diagnose(script);
  const std::string text = render(diagnostic);
  const std::string place = diagnostic.span.file ? text.substr(6, text.find(' ') - 5) : "";
  return place + diagnostic.message + (diagnostic.hint.empty() ? "" : " [" + diagnostic.hint + "]");
}

std::string show(const ast::Expr& expr) {
  using enum ast::ExprKind;
  static const std::map<ast::ExprKind, std::string> names{
      {null, "null"},       {star, "*"},          {range, ".."},        {open_end, "_"},     {project, "."},
      {lookup, "#"},        {negate, "neg"},      {matches, "matches"}, {is_null, "isnull"}, {in, "in"},
      {logical_not, "not"}, {logical_and, "and"}, {logical_or, "or"},   {conditional, "?"},  {case_when, "when"},
      {case_value, "case"}, {tuple, "tuple"},     {bag, "bag"},         {map, "tomap"},      {map_literal, "map"}};
  std::string text = names.contains(expr.kind) ? names.at(expr.kind)
                     : expr.kind == position   ? fmt::format("${}", expr.position)
                     : expr.kind == cast       ? spell(expr.type)
                                               : expr.text;
  for (const ast::Expr& operand : expr.operands) {
    text += (&operand == expr.operands.data() ? "<" : " ") + show(operand);
  }
  return expr.operands.empty() ? text : text + ">";
}

template <class Operator>
Operator first_operator(std::string_view script) {
  return std::get<Operator>(std::get<ast::Assign>(expand(script).statements.at(0).value).value.value);
}

ast::Expr generated(std::string_view text) {
  return first_operator<ast::Foreach>(fmt::format("b = FOREACH a GENERATE {};", text)).items.at(0).expr;
}

std::string repeat(std::string_view text, size_t times) {
  std::string repeated;
  while (times-- > 0) {
    repeated += text;
  }
  return repeated;
}

TEST_CASE("operators bind as they do in Pig", "[syntax]") {
  CHECK(show(generated("a - b - c * -d % 2")) == "-<-<a b> %<*<c neg<d>> 2>>");
  CHECK(show(generated("(NOT a == 1 OR b gte 2 AND c IS NOT NULL OR d)")) ==
        "or<not<==<a 1>> and<>=<b 2> not<isnull<c>>> d>");
  CHECK(show(generated("(int)m#'k'.x + 1")) == "+<int<.<#<m k> x>> 1>");
  CHECK(show(generated("(x IN (1, 2) ? t.($0, y) : null)")) == "?<in<x 1 2> .<t $0 y> null>");
  CHECK(show(generated("CASE WHEN (a > 1) THEN end ELSE rank END")) == "when<><a 1> end rank>");
  CHECK(show(generated("CASE (a % 2) WHEN 0 THEN 'e' END")) == "case<%<a 2> 0 e>");
  CHECK(show(generated("org.x.datetime.map.F(*, ..$1, a::b.., c..d)")) ==
        "org.x.datetime.map.F<* ..<_ $1> ..<a::b _> ..<c d>>");
}

TEST_CASE("parentheses make a tuple of a literal, and only group anything else", "[syntax]") {
  CHECK(show(generated("(5)")) == "tuple<5>");
  CHECK(show(generated("((1, 'a'))")) == "tuple<tuple<1 a>>");
  CHECK(show(generated("(-5)")) == "neg<5>");
  CHECK(show(generated("((x))")) == "x");
  CHECK(show(generated("{(), (x, *)}")) == "bag<tuple tuple<x *>>");
  CHECK(show(generated("(['k'#-1, 'j'#(2)], ['k', v])")) == "tuple<map<k neg<1> j tuple<2>> tomap<k v>>");
  CHECK(first_operator<ast::Group>("g = GROUP a BY (x, y);").inputs.at(0).keys.size() == 2);
}

TEST_CASE("a constant has the type of its suffix, and a string is decoded", "[syntax]") {
  for (const auto& [written, expected] : std::map<std::string, std::string>{{"7", "int 7"},
                                                                            {"7l", "long 7"},
                                                                            {"7BI", "biginteger 7"},
                                                                            {".5", "double .5"},
                                                                            {"1e-3F", "float 1e-3"},
                                                                            {"1.50bd", "bigdecimal 1.50"},
                                                                            {"True", "boolean true"},
                                                                            {R"('\t\\\'\u00e9')", "chararray \t\\'é"},
                                                                            {R"('\ud83d\ude00')", "chararray 😀"}}) {
    const ast::Expr constant = generated(written);
    CHECK(spell(constant.type) + " " + constant.text == expected);
  }
}

TEST_CASE("schemas are read in each of Pig's spellings", "[syntax]") {
  CHECK(spell(parse_schema("a, b:INT, c:bag{r:tuple(x:long)}, d:{(y)}, e:[], f:map[k:int], g:tuple(), h:{}")) ==
        "a: bytearray,b: int,c: {r: (x: long)},d: {(y: bytearray)},e: map[],f: map[int],g: (),h: {()}");
  CHECK(spell(parse_schema("int, (long), chararray")) == "val_0: int,tuple_0: (val_0: long),val_1: chararray");
  CHECK(spell(parse_type("bag{tuple(int, map[])}")) == "{(int,map[])}");
  CHECK_THROWS_WITH(parse_schema("a:int b"), "in the schema 'a:int b': expected ',' or the end but found 'b'");
  CHECK_THROWS_WITH(parse_schema(repeat("(", 5000)), ContainsSubstring("nested more than 100 deep"));

  const ast::Schema schema = *first_operator<ast::Load>("a = LOAD 'f' AS (x, /* ) */ y:bytearray);").schema;
  CHECK_FALSE(schema.fields.at(0).has_type);
  CHECK(schema.fields.at(1).has_type);
}

TEST_CASE("a syntax error says where it is and foresees the slip", "[syntax]") {
  CHECK(mistake_in("a = LOAD 'f'\nDUMP a;") == "1:13: missing ';' at the end of the statement");
  CHECK(mistake_in("a = LOAD 'f' AS (x)\nb = LIMIT a 1;") == "1:20: missing ';' at the end of the statement");
  CHECK(mistake_in("STORE a INTO 'f'") == "1:17: missing ';' at the end of the statement");
  CHECK(mistake_in("b = FOREACH a { GENERATE x }") == "1:27: missing ';' at the end of the statement");
  CHECK(mistake_in("b = FILTER a BY x = 1;") == "1:19: expected ';' but found '=' [write == to compare]");
  CHECK(mistake_in("a = LOAD \"f\";") == "1:10: unexpected '\"' [strings take single quotes, as in 'text']");
  CHECK(mistake_in("a = LOAD 'f' USNG X();") ==
        "1:14: expected USING, AS or ';' but found 'USNG' [did you mean 'USING'?]");
  CHECK(mistake_in("b = FILTR a BY x;") ==
        "1:5: expected an operator such as LOAD, FILTER or FOREACH but found 'FILTR' [did you mean 'FILTER'?]");
  CHECK(mistake_in("DUPM a;") == "1:1: expected a statement but found 'DUPM' [did you mean 'dump'?]");
  CHECK(mistake_in("a LOAD 'f';") == "1:1: expected a statement but found 'a' [is '=' missing after 'a'?]");
  CHECK(mistake_in("a = LOAD 'f;\nDUMP a;") == "1:10: this string is not closed");
  CHECK(mistake_in("a = LOAD 'f;\nSTORE a INTO 'g';") == "1:10: this string is not closed on its line");
  CHECK(mistake_in("DUMP a;\n/* note") == "2:1: this comment is not closed");
  CHECK(mistake_in("input = LOAD 'f';") == "1:1: 'input' is a keyword, so it cannot be a name");
  CHECK(mistake_in("b = FOREACH a GENERATE x + ;") == "1:28: expected an expression but found ';'");
  CHECK(mistake_in("b = FOREACH a GENERATE F(x;") == "1:27: expected ',' or ')' but found ';'");
  CHECK(mistake_in("b = FOREACH a GENERATE x > 1 ? 1 : 0;") ==
        "1:26: expected AS, ',' or ';' but found '>' "
        "[a condition that gives a value goes in parentheses, as in (x > 0 ? x : 0)]");
  CHECK(mistake_in("a = LOAD 'f' AS (x:string);") ==
        "1:20: expected a type but found 'string' [Pig's type for text is 'chararray']");
  CHECK(mistake_in("a = LOAD 'f' AS (x, x);") == "1:21: the schema has two fields named 'x'");
  CHECK(mistake_in(R"(b = FILTER a BY x MATCHES '\d';)") ==
        R"(1:28: '\d' is not an escape that Pig knows [write two backslashes to get one, as in '\\d+'])");
  CHECK(mistake_in("SET a b c") == "1:9: expected ';' but found 'c'");
}

TEST_CASE("a byte order mark and other line ends change nothing, and UTF-16 is named", "[syntax]") {
  const std::string clean = expand("%default N 1\nrmf a -- old\nb = LIMIT a $N;\n").text;
  CHECK(expand("\xef\xbb\xbf%default N 1\r\nrmf a -- old\r\nb = LIMIT a $N;\r\n").text == clean);
  CHECK(expand("%default N 1\rrmf a -- old\rb = LIMIT a $N;\r").text == clean);
  CHECK(diagnose(std::string_view{"\xff\xfe"
                                  "a\0",
                                  4})
            .message == "'s.pig' is saved as UTF-16");
}

TEST_CASE("long scripts and chains parse, and deep nesting is refused", "[syntax]") {
  CHECK(expand(repeat("a = FILTER a BY x > 1;\n", 5000)).statements.size() == 5000);
  CHECK(generated("(x == 0" + repeat(" OR x == 1", 20000) + ")").operands.size() == 20001);
  CHECK(generated("(x IN (0" + repeat(", 1", 20000) + "))").operands.size() == 20002);
  CHECK(generated("x" + repeat(" + 1", 1500)).height == 1500);
  CHECK(show(generated(repeat("(", 300) + "x" + repeat(")", 300))) == "x");
  CHECK_THROWS_WITH(generated(repeat("(", 100000) + "x"), "this is nested more than 500 deep");
  CHECK_THROWS_WITH(generated("x" + repeat(" + 1", 5000)), "this expression chains more than 2000 operations");
  CHECK_THROWS_WITH(expand("a = " + repeat("DISTINCT (", 5000)), "this is nested more than 500 deep");
}

TEST_CASE("a damaged script parses or gives an error with a place", "[syntax]") {
  const std::string sound = R"(%default N 2
DEFINE m(r, k) RETURNS o { t = GROUP $r BY $k; $o = FOREACH t { s = ORDER $r BY x DESC; GENERATE FLATTEN(s.(x, $1)); } };
DEFINE c `cat` SHIP('a') INPUT(stdin USING F('x')); a = LOAD 'f' AS (x:int, b:{t:(y:[long])}); b = m(a, 'x');
SPLIT b INTO c IF (int)x IN (1, ${N}), d OTHERWISE; e = JOIN c BY (x, $1..) LEFT, (LIMIT d 1e0) BY ['k'#{(1)}];
register a.py using jython as f
DESCRIBE e::s
)";
  CHECK(expand(sound).statements.size() == 8);
  std::mt19937 random{1};
  for (int round = 0; round < 3000; ++round) {
    std::string damaged = sound;
    damaged.replace(random() % sound.size(), random() % 3 == 0 ? sound.size() : random() % 8,
                    sound.substr(random() % sound.size(), random() % 4));
    CAPTURE(damaged);
    const Diagnostic diagnostic = diagnose(damaged);
    REQUIRE((diagnostic.message == "no error" || diagnostic.span.file));
  }
}

TEST_CASE("an error points at what the user wrote, before parameters are replaced", "[preprocess]") {
  CHECK(mistake_in("%declare A 'a_long_alias'\nb = LIMIT $A ;") == "2:14: expected an expression but found ';'");
  CHECK(mistake_in("%declare C 'x ! 1'\nb = FILTER a BY ${C};") == "2:17: unexpected '!' [write NOT]");
  CHECK(mistake_in("%declare date 1\nrmf out/*/$dtae/*/x") ==
        "2:11: the parameter 'dtae' has no value [did you mean 'date'?]");
  CHECK(mistake_in("%declare D `false`") == "1:12: the command in backticks failed with exit code 1");
  CHECK(render(diagnose("DEFINE m(r) RETURNS o {\n  $o = LIMIT $r;\n};\nb = m(a);")) ==
        "s.pig:2:16: error: expected an expression but found ';'\n"
        "  2 |   $o = LIMIT $r;\n"
        "    |                ^\n"
        "s.pig:4:5: note: reached from here\n"
        "  4 | b = m(a);\n"
        "    |     ^\n");
}

TEST_CASE("comments may stand inside a directive or a command", "[preprocess]") {
  CHECK(expand("%default /* a */ N /* b */ 1 -- c\nb = LIMIT a $N;").text == "b = LIMIT a 1;\n");
  const auto command = std::get<ast::Command>(expand("RMF /* a */ x/*/y 'b c' -- d\n").statements.at(0).value);
  CHECK(command.name.text == "rmf");
  REQUIRE(command.arguments.size() == 2);
  CHECK(command.arguments[0].text == "x/*/y");
  CHECK(command.arguments[1].text == "b c");
}

TEST_CASE("a macro's own aliases are renamed for each call", "[preprocess]") {
  CHECK(expand("b = outer_one(a); c = inner_one(b);\n"
               "DEFINE inner_one(r) RETURNS o { t = LIMIT $r 1; $o = FOREACH t GENERATE t::x, y.t AS u; };\n"
               "DEFINE outer_one(r) RETURNS o { v = inner_one($r); $o = v; }")
            .text ==
        "macro_outer_one_macro_inner_one_t_0_0 = LIMIT a 1;\n"
        "macro_outer_one_v_0 = FOREACH macro_outer_one_macro_inner_one_t_0_0 GENERATE "
        "macro_outer_one_macro_inner_one_t_0_0::x, y.t AS u;\n"
        "b = macro_outer_one_v_0;\n"
        "macro_inner_one_t_1 = LIMIT b 1;\n"
        "c = FOREACH macro_inner_one_t_1 GENERATE macro_inner_one_t_1::x, y.t AS u;\n");
}

TEST_CASE("macros and parameters cannot expand without end", "[preprocess]") {
  CHECK(mistake_in("DEFINE m() RETURNS void { m(); }; m();") == "1:27: the macro 'm' calls itself");
  std::string doubling = "DEFINE m0() RETURNS void { /*" + repeat(" ", 9000) + "*/ };";
  for (int level = 1; level <= 60; ++level) {
    doubling += fmt::format("DEFINE m{}() RETURNS void {{ m{}(); m{}(); }};", level, level - 1, level - 1);
  }
  CHECK(diagnose(doubling + "m60();").message == "macros expand to more than 4 MB of script");
  CHECK(diagnose("%declare A x\n" + repeat("%declare A $A$A\n", 60)).message ==
        "parameters make this text longer than 4 MB");
}

TEST_CASE("a macro call must fit its definition", "[preprocess]") {
  const std::string definition = "DEFINE keep(r) RETURNS o { x = $r; };\n";
  CHECK(mistake_in(definition + "b = kepe(a);") == "2:5: there is no macro 'kepe' [did you mean 'keep'?]");
  CHECK(mistake_in(definition + "b = keep(a, 1);") == "2:5: the macro 'keep' takes 1 argument, not 2");
  CHECK(mistake_in(definition + "keep(a);") == "2:1: the macro 'keep' returns 1 relation, not 0");
  CHECK(mistake_in(definition + "b = keep(a);") == "1:24: the macro 'keep' never assigns its result $o");
  CHECK(mistake_in(definition + definition) == "2:8: the macro 'keep' is already defined, at s.pig:1");
}

}  // namespace
}  // namespace trotter::pig
