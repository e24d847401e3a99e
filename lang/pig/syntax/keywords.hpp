#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace trotter::pig {

/// The reserved words. CUBE, ELSE, END, IN, RANK, THEN and WHEN are missing because Pig allows them as names.
inline constexpr auto keywords = std::to_array<std::string_view>(
    {"ALL",      "AND",       "AS",       "ASC",     "ASSERT",    "BAG",     "BIGDECIMAL", "BIGINTEGER", "BOOLEAN",
     "BY",       "BYTEARRAY", "CACHE",    "CASE",    "CHARARRAY", "COGROUP", "CROSS",      "DATETIME",   "DEFINE",
     "DENSE",    "DESC",      "DISTINCT", "DOUBLE",  "EQ",        "FALSE",   "FILTER",     "FLATTEN",    "FLOAT",
     "FOREACH",  "FULL",      "GENERATE", "GROUP",   "GT",        "GTE",     "IF",         "IMPORT",     "INNER",
     "INPUT",    "INT",       "INTO",     "INVOKE",  "IS",        "JOIN",    "LEFT",       "LIMIT",      "LOAD",
     "LONG",     "LT",        "LTE",      "MAP",     "MAPREDUCE", "MATCHES", "NATIVE",     "NEQ",        "NOT",
     "NULL",     "ONSCHEMA",  "OR",       "ORDER",   "OTHERWISE", "OUTER",   "OUTPUT",     "PARALLEL",   "PARTITION",
     "REGISTER", "RETURNS",   "RIGHT",    "ROLLUP",  "SAMPLE",    "SHIP",    "SPLIT",      "STDERR",     "STDIN",
     "STDOUT",   "STORE",     "STREAM",   "THROUGH", "TRUE",      "TUPLE",   "UNION",      "USING",      "VOID"});
static_assert(std::ranges::is_sorted(keywords));

}  // namespace trotter::pig
