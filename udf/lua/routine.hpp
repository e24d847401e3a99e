#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/error.hpp"
#include "udf/function.hpp"
#include "udf/lua/misread.hpp"
#include "udf/lua/user_functions.hpp"

namespace trotter {
class FunctionRegistry;
}

namespace trotter::lua {

/// A Lua definition fitted to one use of it. It is immutable, and any thread may use it.
class Routine {
 public:
  /// Whose types the result has.
  enum class Dialect : uint8_t { pig, hive };

  /// The call's name is from UserFunctions::plan_name. Throws Error if the schema is not sound.
  Routine(const Call& call, Dialect dialect);

  /// For a loader it is a tuple, and for a storer a line.
  [[nodiscard]] const Field& result() const { return result_; }

  /// Runs a scalar, loader or storer on each row. A loader may give fewer, and sets `misreads`.
  Vector call(const Batch& arguments, Arena& arena, std::vector<Misread>* misreads = nullptr) const;
  /// The row at fault, if there is one, after `call` has thrown Error on this thread.
  [[nodiscard]] std::optional<size_t> failed_row() const;

  // The parts of `call`, for aggregates. The last two require the interpreter's mutex.
  [[nodiscard]] Interpreter& interpreter() const { return functions_->interpreter(); }
  /// Runs one of the loops of library/loops.lua. Those that read no arguments are given only a number of rows.
  void run(Interpreter& interpreter, std::string_view loop, const Batch& arguments, Arena& arena) const;
  Vector collect(Interpreter& interpreter, Arena& arena) const;

 private:
  [[noreturn]] void fail_because(const Error& cause, std::string arguments = {}) const;

  UserFunctions* functions_;
  Dialect dialect_;
  std::string key_;
  Span place_;
  /// One tuple.
  Type arguments_;
  Field result_;
  /// All that Lua needs to know, as Lua source.
  std::string description_;
};

std::shared_ptr<const Aggregator> make_aggregator(Routine routine);

/// Adds `scalar_entry` and `aggregate_entry`.
void register_functions(FunctionRegistry& registry, Routine::Dialect dialect);

}  // namespace trotter::lua
