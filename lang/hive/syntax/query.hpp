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

/// HiveQL's expressions and queries as written. Nothing here has been checked but its syntax.
namespace trotter::hive::ast {

/// An identifier, in lower case and without its backticks; or a string, with its escapes decoded and its case kept.
/// An optional name that is absent has empty text.
struct Name {
  std::string text;
  Span span;
};

/// `table` or `database.table`, also of a view or a function.
struct TableName {
  /// Empty for the current one.
  std::string database;
  std::string name;
  Span span;
};

struct Column {
  Name name;
  Type type;
  std::optional<std::string> comment;
};

/// `'key'='value'`
struct Property {
  Name key;
  std::string value;
};

/// ROW FORMAT DELIMITED, or ROW FORMAT SERDE if `serde` is set. The delimiters are strings as written, such as `32`.
struct RowFormat {
  std::optional<Name> fields_terminator, escape, items_terminator, keys_terminator, lines_terminator, null_text;
  std::optional<Name> serde;
  std::vector<Property> serde_properties;
  Span span;
};

// Expressions

struct Query;
struct Window;

enum class ExprKind : uint8_t {
  null,
  boolean,       ///< `text` is true or false
  number,        ///< `text` as written, in upper case, with its suffix (Y S L D BD). `-1` is a `unary` of `1`
  string,        ///< `text` is the value; adjacent strings are joined
  typed_string,  ///< `DATE 'text'` or `TIMESTAMP 'text'`, as `type` says
  interval,      ///< `INTERVAL operands[0] text`: year, month, day, hour, minute, second, `year to month` or
                 ///< `day to second`. The operand is a string, a number or any expression
  column,        ///< `text` is one name; `quoted` if it was in backticks, when it may be a pattern
  member,        ///< `operands[0].text`: a table's column or a struct's field. `quoted` as for a column
  star,          ///< `*`, or `text.*` (`text` may be `database.table`); also the argument of `count(*)`
  index,         ///< `operands[0][operands[1]]`
  call,          ///< `text([distinct] operands...) [OVER window]`, in lower case, perhaps `database.function`. Also
                 ///< CURRENT_DATE and the like, EXTRACT(year FROM x) as year(x), FLOOR(x TO day) as floor_day(x),
                 ///< and a row `(a, b)` as struct(a, b)
  cast,          ///< `CAST(operands[0] AS type)`
  unary,         ///< `text` is + - or ~
  binary,        ///< two operands; `text` is ^ * / % div + - || & or |
  comparison,    ///< two operands; `text` is = <> <=> < <= > or >=. IS NOT DISTINCT FROM is <=>
  like,          ///< `operands[0] text operands[1]`, where `text` is like or rlike. LIKE ANY and ALL become OR and AND
  between,       ///< `operands[0] BETWEEN operands[1] AND operands[2]`
  in,            ///< `operands[0] IN (operands[1], ...)`
  is_null,       ///< `operands[0] IS NULL`
  is_truth,      ///< `operands[0] IS text`, which is true or false. Never NULL
  logical_not,   ///< NOT or `!`. NOT IN, NOT LIKE, NOT BETWEEN and IS NOT are this around the plain form
  logical_and,   ///< two or more operands
  logical_or,    ///< two or more operands
  case_when,     ///< pairs of condition and result, then the ELSE result if the count is odd
  case_value,    ///< the subject, pairs of value and result, then the ELSE result if the count is even
  scalar_subquery,  ///< `(query)`
  exists,           ///< `EXISTS (query)`
  in_subquery,      ///< `operands[0] IN (query)`, also written `= ANY (query)`
};

/// The parser bounds the height of these trees, and of queries, so it is safe to recurse on them.
struct Expr {
  ExprKind kind = ExprKind::null;
  Span span;
  std::string text;
  Type type;
  std::vector<Expr> operands;
  bool quoted = false;
  bool distinct = false;
  /// IGNORE NULLS in or after a call.
  bool ignore_nulls = false;
  std::shared_ptr<const Window> window;
  std::shared_ptr<const Query> query;
  /// The levels below this node.
  size_t height = 0;
};

struct SortKey {
  Expr expr;
  bool descending = false;
  /// Nothing if neither NULLS FIRST nor NULLS LAST is given.
  std::optional<bool> nulls_first;
};

struct FrameBound {
  enum class Side : uint8_t { preceding, current_row, following };
  Side side = Side::current_row;
  /// Nothing for UNBOUNDED and for CURRENT ROW.
  std::optional<int64_t> distance;
};

/// `ROWS 2 PRECEDING` ends at the current row.
struct Frame {
  bool is_range = false;
  FrameBound start, end;
  Span span;
};

/// What follows OVER. DISTRIBUTE, SORT and CLUSTER BY are given as PARTITION and ORDER BY.
struct Window {
  /// The named window that this one is, or refines.
  Name base;
  std::vector<Expr> partition_by;
  std::vector<SortKey> order_by;
  std::optional<Frame> frame;
  Span span;
};

// What FROM reads

struct Source;
using SourcePtr = std::shared_ptr<const Source>;

struct TableSample {
  enum class Unit : uint8_t { bucket, percent, rows, bytes };
  Unit unit = Unit::rows;
  /// The bucket's number from 1, or the amount.
  double amount = 0;
  /// `BUCKET amount OUT OF buckets [ON keys]`
  int64_t buckets = 0;
  std::vector<Expr> keys;
  Span span;
};

/// A table, a view or a common table expression.
struct TableSource {
  TableName table;
  Name alias;
  /// `table ('key'='value')`
  std::vector<Property> properties;
  std::optional<TableSample> sample;
};

/// `(query) alias [(columns)]`
struct QuerySource {
  std::shared_ptr<const Query> query;
  Name alias;
  std::vector<Name> columns;
};

enum class JoinKind : uint8_t { inner, left, right, full, left_semi, left_anti };

/// A comma and CROSS JOIN are inner joins. Joins associate to the left.
struct JoinSource {
  JoinKind kind = JoinKind::inner;
  SourcePtr left, right;
  std::optional<Expr> condition;
  std::vector<Name> using_columns;
};

/// `input LATERAL VIEW [OUTER] call alias [AS columns]`
struct LateralView {
  SourcePtr input;
  bool outer = false;
  Expr call;
  Name alias;
  std::vector<Name> columns;
};

struct Source {
  std::variant<TableSource, QuerySource, JoinSource, LateralView> value;
  Span span;
};

// Queries

struct SelectItem {
  Expr expr;
  /// None, one, or those of `explode(m) AS (k, v)`.
  std::vector<Name> aliases;
};

/// `SELECT TRANSFORM(...)`, `MAP ...` or `REDUCE ...`. The arguments are the items of the Select.
struct Transform {
  Name command;
  std::optional<RowFormat> input_format, output_format;
  std::optional<Name> record_writer, record_reader;
  /// Empty if there is no AS. A column with no type is a STRING.
  std::vector<Column> columns;
  Span span;
};

enum class Grouping : uint8_t { plain, rollup, cube, sets };

struct GroupBy {
  Grouping kind = Grouping::plain;
  /// Empty for Hive 3's `GROUP BY GROUPING SETS (...)` and `GROUP BY ()`.
  std::vector<Expr> keys;
  std::vector<std::vector<Expr>> sets;
  Span span;
};

struct NamedWindow {
  Name name;
  Window window;
};

/// Hints are dropped.
struct Select {
  bool distinct = false;
  std::vector<SelectItem> items;
  std::optional<Transform> transform;
  /// Null if there is no FROM. The branches of `FROM x INSERT ... INSERT ...` all hold the same pointer; a branch with
  /// a LATERAL VIEW of its own holds a LateralView over that pointer.
  SourcePtr from;
  std::optional<Expr> where;
  std::optional<GroupBy> group_by;
  std::optional<Expr> having;
  std::vector<NamedWindow> windows;
  std::optional<Expr> qualify;
};

/// `VALUES (1, 'a'), (2, 'b')`
struct Values {
  std::vector<std::vector<Expr>> rows;
};

enum class SetOperator : uint8_t { unite, intersect, except };

/// All have one precedence and associate to the left, as in Hive. A run of one operator is one node.
struct SetOperation {
  SetOperator op = SetOperator::unite;
  bool all = false;
  /// Two or more.
  std::vector<Query> inputs;
};

/// `(query)` with clauses of its own outside the parentheses. Parentheses that add nothing leave no node.
struct NestedQuery {
  std::shared_ptr<const Query> query;
};

struct CommonTable {
  Name name;
  std::vector<Name> columns;
  std::shared_ptr<const Query> query;
};

struct Query {
  std::vector<CommonTable> with;
  std::variant<Select, Values, SetOperation, NestedQuery> body;
  std::vector<SortKey> order_by;
  /// CLUSTER BY fills both of these.
  std::vector<Expr> distribute_by;
  std::vector<SortKey> sort_by;
  std::optional<uint64_t> limit;
  uint64_t offset = 0;
  Span span;
};

}  // namespace trotter::hive::ast
