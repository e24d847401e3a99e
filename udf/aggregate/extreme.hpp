#pragma once

#include <optional>
#include <string_view>

#include "udf/aggregate/fold.hpp"

// Folds that keep the best value, where `beats(value, best)` says whether `value` should replace `best`.

namespace trotter {

template <class T, bool (*beats)(T, T)>
struct KeepBest {
  using Input = T;
  struct State {
    T best;
    bool is_set;
  };

  static void add(State& state, T value, Arena&, Arena&) {
    state = {!state.is_set || beats(value, state.best) ? value : state.best, true};
  }
  static void merge(State& into, const State& from, Arena& heap) {
    if (from.is_set) {
      add(into, from.best, heap, heap);
    }
  }
  static std::optional<T> finish(const State& state, Arena&) {
    return state.is_set ? std::optional{state.best} : std::nullopt;
  }
};

template <class Text, bool (*beats)(Text, Text)>
struct KeepBestText {
  using Input = Text;
  using State = KeptText;

  static KeptText& text(State& state) { return state; }
  static void add(State& state, Text value, Arena& heap, Arena&) {
    if (!state.is_set() || beats(value, Text{state.view()})) {
      state.assign(load<std::string_view>(&value), heap);
    }
  }
  static void merge(State& into, const State& from, Arena& heap) {
    if (from.is_set()) {
      add(into, Text{from.view()}, heap, heap);
    }
  }
  static std::optional<Text> finish(const State& state, Arena&) {
    return state.is_set() ? std::optional{Text{state.view()}} : std::nullopt;
  }
};

}  // namespace trotter
