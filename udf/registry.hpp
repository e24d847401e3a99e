#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "udf/function.hpp"

namespace trotter {

/// A function's names and its entry in the reference. Every text must be a literal.
struct FunctionInfo {
  /// `UPPER` for a built-in, a whole class name for a library's function, or a name in udf/core/operations.hpp.
  std::string_view pig;
  /// In Hive's registry this is the name instead, in lower case.
  std::string_view hive;
  /// Other names that it answers to.
  std::vector<std::string_view> aliases;
  /// The arguments as the reference shows them: `text, start[, end]`.
  std::string_view usage;
  /// One sentence. Core operations have none, and are left out of the reference.
  std::string_view summary;
  /// The constructor arguments that the example needs, as a script writes them: `'0.5', '0.9'`.
  std::string_view example_options;
  /// The arguments of an example call, as constants: `'heron', 1, 3`. The tests run it.
  std::string_view example;
  /// What STORE writes for that call, or Hive prints; `*` if it varies.
  std::string_view gives;
};

/// One form of a function.
struct Overload {
  /// The parameter types. The registry picks the form that needs the least casting, and casts bytearrays to fit.
  /// Without them the form takes whatever no other form does, and `bind` checks the arguments itself.
  std::optional<std::vector<Type>> parameters;
  /// The last parameter may be repeated.
  bool variadic = false;
  /// Throws Error, naming the function, if the call cannot work.
  std::function<BoundFunction(const Call&)> bind;
};

struct FunctionEntry {
  FunctionInfo info;
  std::vector<Overload> overloads;
  /// Its overloads take the values to fold. Pig passes it the first field of each tuple in a bag.
  bool aggregate = false;
};

/// How a language fits arguments to parameters.
struct Coercion {
  /// How unwillingly an argument is cast to a parameter of another shape, or nothing if it is not cast unasked.
  std::optional<size_t> (*cost)(Type from, Type to);
  /// The function, in the same registry, that casts to `Call::target`.
  std::string_view cast;
  std::string (*spell)(Type type);
};

class FunctionRegistry {
 public:
  /// The core operations and Pig's functions.
  static const FunctionRegistry& builtin();
  /// Hive's operators and functions.
  static const FunctionRegistry& hive();

  /// With Pig's coercion.
  FunctionRegistry();
  explicit FunctionRegistry(Coercion coercion) : coercion_{coercion} {}
  [[nodiscard]] const Coercion& coercion() const { return coercion_; }

  void add(FunctionInfo info, std::vector<Overload> overloads);
  void add_aggregate(FunctionInfo info, std::vector<Overload> overloads);

  /// Null if there is no such function.
  [[nodiscard]] const FunctionEntry* find(std::string_view name) const;
  /// Picks the form for a call and binds it; `parameters` is then complete. Throws Error if none fits.
  [[nodiscard]] BoundFunction bind(const Call& call) const;
  [[nodiscard]] const std::deque<FunctionEntry>& entries() const { return entries_; }

 private:
  void insert(FunctionEntry entry);

  Coercion coercion_;
  std::deque<FunctionEntry> entries_;
  std::unordered_map<std::string_view, const FunctionEntry*> by_name_;
};

}  // namespace trotter
