#pragma once

#include <memory>
#include <string_view>

#include "runtime/memory/bytes.hpp"
#include "udf/scalar.hpp"

namespace trotter {

/// An aggregator over one column, from a `Fold` that is written for one value and skips nulls:
///
///     struct Fold {
///       using Input = ...;
///       struct State { ... };
///       static void add(State&, Input, Arena& heap, Arena& scratch);
///       static void merge(State& into, const State& from, Arena& heap);
///       static std::optional<Result> finish(const State&, Arena& scratch);
///     };
template <class Fold>
class FoldAggregator final : public Aggregator {
 public:
  using State = Fold::State;

  [[nodiscard]] size_t state_size() const override { return sizeof(State); }

  void update(States states, const Batch& arguments, Arena& heap, Arena& scratch) const override {
    const auto* values = arguments[0].values<typename Fold::Input>();
    const uint8_t* nulls = arguments[0].nulls;
    for (size_t row = 0; row < states.size(); ++row) {
      if (nulls == nullptr || !nulls[row]) {
        Fold::add(states.at<State>(row), values[row], heap, scratch);
      }
    }
  }

  void merge(States into, States from, Arena& heap) const override {
    for (size_t row = 0; row < into.size(); ++row) {
      Fold::merge(into.at<State>(row), from.at<State>(row), heap);
    }
  }

  Vector finish(States states, Arena& scratch) const override {
    size_t row = 0;
    return map_rows({.rows = states.size()}, scratch, [&] { return Fold::finish(states.at<State>(row++), scratch); });
  }
};

template <class Fold>
Overload fold() {
  using Result = decltype(Fold::finish({}, std::declval<Arena&>()));
  return {.parameters = {{type_of<typename Fold::Input>()}}, .bind = [](const Call&) {
            return BoundFunction{.result = {.type = type_of<Result>()},
                                 .aggregator = std::make_shared<FoldAggregator<Fold>>()};
          }};
}

/// Padded text within an aggregate's state. New text reuses the old one's room, so that the heap does not grow.
struct KeptText {
  char* data;
  uint32_t size;
  uint32_t capacity;

  [[nodiscard]] bool is_set() const { return data != nullptr; }
  [[nodiscard]] std::string_view view() const { return {data, size}; }

  void assign(std::string_view text, Arena& heap) {
    if (!is_set() || text.size() > capacity) {
      capacity = (text.size() + (is_set() ? text.size() / 2 : 0) + 7) & ~7UZ;
      data = heap.allocate(capacity);
    }
    size = text.size();
    std::memmove(data, size == 0 ? data : text.data(), size);
  }
};

}  // namespace trotter
