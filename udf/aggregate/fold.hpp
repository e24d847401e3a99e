#pragma once

#include <memory>
#include <string_view>
#include <utility>

#include "runtime/memory/bytes.hpp"
#include "udf/scalar.hpp"

namespace trotter {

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

/// For Aggregator::save: `size(state)` bytes for each state, which `write(state, to)` fills.
template <class State, class Size, class Write>
std::span<const std::string_view> save_each(Aggregator::States states, Arena& scratch, Size&& size, Write&& write) {
  const auto saved = scratch.allocate_span<std::string_view>(states.size());
  for (size_t row = 0; row < states.size(); ++row) {
    const auto bytes = scratch.allocate_span<char>(size(states.at<State>(row)));
    write(states.at<State>(row), bytes.data());
    saved[row] = {bytes.data(), bytes.size()};
  }
  return saved;
}

/// An aggregator over one column, from a `Fold` that is written for one value and skips nulls:
///
///     struct Fold {
///       using Input = ...;
///       struct State { ... };
///       static void add(State&, Input, Arena& heap, Arena& scratch);
///       static void merge(State& into, const State& from, Arena& heap);
///       static std::optional<Result> finish(const State&, Arena& scratch);
///       static KeptText& text(State&);  // if the state has one; it may keep nothing else in the heap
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

  [[nodiscard]] bool is_flat() const override { return !keeps_text; }

  std::span<const std::string_view> save(States states, Arena& scratch) const override {
    if constexpr (keeps_text) {
      return save_each<State>(
          states, scratch, [](State& state) { return sizeof(State) + 1 + Fold::text(state).size; },
          [](State& state, char* to) {
            const KeptText text = std::exchange(Fold::text(state), {});
            text.view().copy(store(store(to, state), text.is_set()), text.size);
          });
    }
    return Aggregator::save(states, scratch);
  }

  void restore(States states, std::span<const std::string_view> saved, Arena& heap) const override {
    for (size_t row = 0; row < states.size(); ++row) {
      auto& state = states.at<State>(row) = load<State>(saved[row].data());
      if constexpr (keeps_text) {
        if (saved[row][sizeof(State)] != 0) {
          Fold::text(state).assign(saved[row].substr(sizeof(State) + 1), heap);
        }
      }
    }
  }

 private:
  static constexpr bool keeps_text = requires(State& state) { Fold::text(state); };
};

template <class Fold>
Overload fold() {
  using Result = decltype(Fold::finish({}, std::declval<Arena&>()));
  return {.parameters = {{type_of<typename Fold::Input>()}}, .bind = [](const Call&) {
            return BoundFunction{.result = {.type = type_of<Result>()},
                                 .aggregator = std::make_shared<FoldAggregator<Fold>>()};
          }};
}

}  // namespace trotter
