#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "operators/operator.hpp"

namespace trotter {

/// A source, a streaming operator or a sink, and how it is connected.
struct Stage {
  // Exactly one is set, until the stage is over.
  std::shared_ptr<Source> source;
  Operator streaming;
  std::shared_ptr<Sink> sink;
  /// A sink that is finished only after every pipeline, since it may replace files that they read.
  bool publishes = false;
  /// A source whose pipeline is not even set up if it has no morsels. What it feeds has other feeders too.
  bool often_empty = false;
  /// Where an error of its own is reported.
  Span span;

  std::vector<Stage*> feeders;
  std::vector<Stage*> consumers;
  /// The stages that must be done before this one takes or gives a row.
  std::vector<Stage*> needs;
  std::vector<Stage*> needed_by;

  /// All its rows have passed.
  bool done = false;
  std::optional<Diagnostic> failure;

  [[nodiscard]] bool is_over() const { return done || failure; }
};

/// A graph of stages, run as one pipeline for each source. Each source is read once, however many stages it feeds.
class Dataflow {
 public:
  Stage& add(Stage stage) { return stages_.emplace_back(std::move(stage)); }
  static void connect(Stage& feeder, Stage& consumer);
  static void require(Stage& stage, Stage& need);

  /// Afterwards each sink is done, or has the failure that stopped it. Other work goes on past a failure only if
  /// `carry_on` is set.
  void run(Execution& execution, bool carry_on);

 private:
  Stage* next_source();
  void defer_blocked_stages(Stage& source);

  std::deque<Stage> stages_;
};

}  // namespace trotter
