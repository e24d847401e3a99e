#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "udf/registry.hpp"

// What Hive's aggregates are put together from.

namespace trotter::hive {

using AggregatorPtr = std::shared_ptr<const Aggregator>;

/// The aggregator of one of the core's or Pig's functions.
AggregatorPtr builtin_aggregator(std::string_view name, const std::vector<Type>& arguments,
                                 std::optional<Type> target = {}, std::vector<std::string> options = {});

/// Takes one column, and gives for each group a list of the tuples (value, long count), in order of first appearance.
AggregatorPtr make_tally(Type value);

/// Steps round another aggregator.
struct Adaptation {
  /// A row is left out if any of this many first arguments is null.
  size_t required = 0;
  /// Which arguments the other aggregator is given.
  std::vector<size_t> passed{0};
  /// Turns its results into the final ones.
  std::function<Vector(const Vector&, Arena&)> finish;
};
BoundFunction adapt(AggregatorPtr inner, Type result, Adaptation adaptation = {});

/// An aggregator that leaves all but `update` to another.
class WrappingAggregator : public Aggregator {
 public:
  explicit WrappingAggregator(AggregatorPtr inner) : inner_{std::move(inner)} {}

  [[nodiscard]] size_t state_size() const override { return inner_->state_size(); }
  void merge(States into, States from, Arena& heap) const override { inner_->merge(into, from, heap); }
  [[nodiscard]] bool is_flat() const override { return inner_->is_flat(); }
  std::span<const std::string_view> save(States states, Arena& scratch) const override {
    return inner_->save(states, scratch);
  }
  void restore(States states, std::span<const std::string_view> saved, Arena& heap) const override {
    inner_->restore(states, saved, heap);
  }

 protected:
  [[nodiscard]] const Aggregator& inner() const { return *inner_; }

 private:
  AggregatorPtr inner_;
};

using trotter::take;
/// The given rows' states.
Aggregator::States take(Aggregator::States states, Rows rows, Arena& arena);

// These throw Error, naming the function, if the argument does not fit.

/// DOUBLE, for a number, a string, a timestamp or NULL.
Type double_parameter(const Call& call, size_t index);
/// A constant number, or each number of a constant array.
std::vector<double> constant_numbers(const Call& call, size_t index, std::string_view what);
/// A constant integer that is at least `least`.
size_t constant_count(const Call& call, size_t index, std::string_view what, size_t least);

}  // namespace trotter::hive
