#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "runtime/error.hpp"
#include "runtime/type.hpp"

/// Pig Latin as written, after parameters and macros are expanded. Nothing here has been checked but its syntax.
namespace trotter::pig::ast {

/// An identifier, or the content of a string with its escapes decoded.
struct Name {
  std::string text;
  Span span;
};

// Expressions

enum class ExprKind : uint8_t {
  null,
  constant,     ///< `type` is its type and `text` its value: a decoded string, `true`, `false`, or a number with no
                ///< suffix. A minus sign before a number is a `negate`, so `text` may be 2147483648 for an int
  field,        ///< `text` is a name, such as `x`, `a::x` or `group`
  position,     ///< `$n`, where n is `position`
  star,         ///< `*`
  range,        ///< `operands[0] .. operands[1]`: each is a field, a position or open_end
  open_end,     ///< the missing end of a range
  project,      ///< `operands[0].(operands[1], ...)`: those are fields or positions. `x.a` and `x.(a)` are the same
  lookup,       ///< `operands[0]#operands[1]`: the key is a string constant or null
  call,         ///< `text(operands...)`, where `text` is the whole dotted name
  invoke,       ///< `INVOKE&text(operands...)`
  invoke_on,    ///< `INVOKE(operands[0])text(operands[1], ...)`
  cast,         ///< `(type) operands[0]`
  negate,       ///< `-operands[0]`
  arithmetic,   ///< two operands; `text` is + - * / or %
  comparison,   ///< two operands; `text` is == != < <= > or >=, also where the script says `eq` and the like
  matches,      ///< `operands[0] MATCHES operands[1]`
  is_null,      ///< `operands[0] IS NULL`. IS NOT NULL is a logical_not of this
  in,           ///< `operands[0] IN (operands[1], ...)`
  logical_not,  ///< `NOT operands[0]`
  logical_and,  ///< two or more operands
  logical_or,   ///< two or more operands
  conditional,  ///< `(operands[0] ? operands[1] : operands[2])`
  case_when,    ///< pairs of condition and result, then the ELSE result if the count is odd
  case_value,   ///< the subject, pairs of value and result, then the ELSE result if the count is even
  tuple,        ///< `(operands...)`. `(5)` is a tuple; `(x)` and `(-5)` are only grouping and leave no node
  bag,          ///< `{operands...}`
  map,          ///< `[operands...]`, which is TOMAP
  map_literal,  ///< `['key'#literal, ...]` or `[]`: keys and values take turns in `operands`
};

/// The parser bounds the height of these trees, so it is safe to recurse on them.
struct Expr {
  ExprKind kind = ExprKind::null;
  Span span;
  std::string text;
  size_t position = 0;
  Type type;
  std::vector<Expr> operands;
  /// The levels below this node.
  size_t height = 0;
};

// Clauses

struct DeclaredField {
  /// Its type is Kind::bytes if none was given. Nested types are as runtime/schema_text.hpp describes.
  Field field;
  bool has_type = false;
  Span span;
};

/// `AS x:int` or `AS (x:int, y)`.
struct Schema {
  std::vector<DeclaredField> fields;
  bool parenthesised = false;
  Span span;
};

/// `Name` or `Name('argument', ...)` after USING or DEFINE.
struct FunctionSpec {
  Name name;
  std::vector<std::string> arguments;
  bool has_parentheses = false;
};

struct Operator;

/// A relation that an operator reads: an alias, `@` for the last one defined, or an operator in parentheses.
struct Input {
  /// Its text is empty when `nested` is set.
  Name alias;
  std::shared_ptr<const Operator> nested;
};

struct GenerateItem {
  Expr expr;
  bool flatten = false;
  std::optional<Schema> schema;
};

struct SortKey {
  /// A field, position, range or star.
  Expr column;
  bool descending = false;
};

// The commands of a FOREACH block. Each input is a field, a position or a projection of one.

struct NestedFilter {
  Expr input;
  Expr condition;
};
struct NestedOrder {
  Expr input;
  std::vector<SortKey> keys;
  std::optional<FunctionSpec> comparator;
};
struct NestedDistinct {
  Expr input;
};
struct NestedLimit {
  Expr input;
  Expr count;
};
struct NestedCross {
  std::vector<Expr> inputs;
};
struct NestedForeach {
  Expr input;
  std::vector<GenerateItem> items;
};

struct NestedCommand {
  Name alias;
  std::variant<Expr, NestedFilter, NestedOrder, NestedDistinct, NestedLimit, NestedCross, NestedForeach> value;
  Span span;
};

// Relational operators

struct Load {
  Name path;
  std::optional<FunctionSpec> loader;
  std::optional<Schema> schema;
};
struct Store {
  Input input;
  Name path;
  std::optional<FunctionSpec> storer;
};
struct Filter {
  Input input;
  Expr condition;
};
struct Foreach {
  Input input;
  std::vector<NestedCommand> commands;
  std::vector<GenerateItem> items;
};

struct KeyedInput {
  Input input;
  /// `BY (a, b)` gives two keys. Empty for `ALL`.
  std::vector<Expr> keys;
  /// INNER in a COGROUP.
  bool inner = false;
};

/// GROUP or COGROUP.
struct Group {
  std::vector<KeyedInput> inputs;
  std::optional<Name> strategy;
};

enum class JoinSide : uint8_t { inner, left, right, full };

struct Join {
  std::vector<KeyedInput> inputs;
  JoinSide side = JoinSide::inner;
  std::optional<Name> strategy;
};

struct CubeDimensions {
  bool rollup = false;
  std::vector<Expr> dimensions;
};
struct Cube {
  Input input;
  std::vector<CubeDimensions> groups;
};
struct Cross {
  std::vector<Input> inputs;
};
struct Union {
  std::vector<Input> inputs;
  bool on_schema = false;
};
struct Distinct {
  Input input;
};
struct Order {
  Input input;
  std::vector<SortKey> keys;
  std::optional<FunctionSpec> comparator;
};
struct Rank {
  Input input;
  std::vector<SortKey> keys;
  bool dense = false;
};
struct Limit {
  Input input;
  Expr count;
};
struct Sample {
  Input input;
  Expr fraction;
};
struct Stream {
  Input input;
  /// The text between backticks, or the name of a DEFINE.
  Name command;
  bool is_alias = false;
  std::optional<Schema> schema;
};
/// MAPREDUCE or NATIVE. The rest of the statement is parsed and dropped.
struct MapReduce {
  Name jar;
};
/// `b = a;`
struct Realias {
  Input input;
};

struct Operator {
  std::variant<Load, Store, Filter, Foreach, Group, Join, Cube, Cross, Union, Distinct, Order, Rank, Limit, Sample,
               Stream, MapReduce, Realias>
      value;
  std::optional<size_t> parallel;
  /// The Java class after PARTITION BY.
  std::optional<Name> partitioner;
  Span span;
};

// Statements

/// `alias = operator;`, or an operator alone, as STORE usually is. `=> operator;` has the alias `@`.
struct Assign {
  /// Its text is empty if there is none.
  Name alias;
  Operator value;
};

struct SplitBranch {
  Name alias;
  Expr condition;
};
struct Split {
  Input input;
  std::vector<SplitBranch> branches;
  std::optional<Name> otherwise;
  bool otherwise_all = false;
};

struct Assert {
  Input input;
  Expr condition;
  std::optional<std::string> message;
};

struct DefineFunction {
  Name alias;
  FunctionSpec function;
};

/// One item of a streaming command's INPUT or OUTPUT.
struct StreamChannel {
  /// Nothing for stdin or stdout.
  std::optional<Name> file;
  std::optional<FunctionSpec> format;
};
struct DefineCommand {
  Name alias;
  Name command;
  std::vector<StreamChannel> inputs;
  std::vector<StreamChannel> outputs;
  std::vector<Name> ship;
  std::vector<Name> cache;
  std::optional<Name> error_folder;
};

/// `REGISTER path [USING language [AS name_space]]`. What is absent has empty text.
struct Register {
  Name path;
  Name language;
  Name name_space;
};

struct Dump {
  Input input;
};
/// `DESCRIBE alias` or `DESCRIBE alias.nested`.
struct Describe {
  Input input;
  /// An alias inside the FOREACH block that defines `input`.
  std::optional<Name> nested;
};

/// One of Grunt's other commands, such as `set`, `explain`, `run`, `fs`, `rmf` or `sh`.
struct Command {
  /// In lower case.
  Name name;
  /// Without their quotes.
  std::vector<Name> arguments;
};

struct Statement {
  std::variant<Assign, Split, Assert, DefineFunction, DefineCommand, Register, Dump, Describe, Command> value;
  Span span;
};

}  // namespace trotter::pig::ast
