#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "runtime/vector/vector.hpp"

namespace trotter {

/// `type` with text in place of each value that does not nest, and of each map's keys.
Type json_text_type(Type type);

/// Where Pig and Hive read JSON differently.
struct JsonRules {
  /// Whether an object that has none of a tuple's names fills it in order.
  bool by_position = true;
  /// Whether keys match names whatever the case of their ASCII letters.
  bool any_case = false;
};

/// Finds values in lines that each hold an object. They stay text, to be cast a column at a time. One thread uses it at
/// a time.
class JsonReader {
 public:
  /// `row` is a tuple from `json_text_type`, and `wanted` holds positions in it.
  JsonReader(Type row, std::span<const size_t> wanted, JsonRules rules = {});
  ~JsonReader();

  /// One vector for each of the row's fields, of which only those wanted are filled. `on_fault` is told of each line
  /// that is malformed, or nested otherwise than the row says. What cannot be read is null.
  std::span<const Vector> read(const Vector& lines, const std::function<void(size_t line)>& on_fault, Arena& arena);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace trotter
