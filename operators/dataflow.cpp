#include "operators/dataflow.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "operators/sort.hpp"
#include "runtime/threads.hpp"

namespace trotter {
namespace {

Stage* unmet_need(const Stage& stage) {
  const auto need = std::ranges::find(stage.needs, false, &Stage::done);
  return need == stage.needs.end() ? nullptr : *need;
}

bool is_ready_source(const Stage& stage) {
  return stage.source && !unmet_need(stage);
}

void add_downstream(Stage& stage, std::set<Stage*>& seen, std::vector<Stage*>& order) {
  if (!stage.failure && seen.insert(&stage).second) {
    for (size_t i = 0; i < stage.consumers.size() && !unmet_need(stage); ++i) {
      add_downstream(*stage.consumers[i], seen, order);
    }
    order.push_back(&stage);
  }
}

/// The stages that a source pushes to, each after its consumers, as far as those that cannot take rows yet.
std::vector<Stage*> pipeline_of(Stage& source) {
  std::set<Stage*> seen;
  std::vector<Stage*> order;
  add_downstream(source, seen, order);
  return order;
}

/// A source that is ready, and must run before a stage can be done.
Stage* ready_source_for(Stage* stage) {
  while (!is_ready_source(*stage)) {
    Stage* need = unmet_need(*stage);
    stage = need ? need : *std::ranges::find(stage->feeders, false, &Stage::done);
  }
  return stage;
}

void release(Stage& stage) {
  stage.source = nullptr;
  stage.streaming = nullptr;
  stage.sink = nullptr;
}

void fail_from(Stage& stage, const Diagnostic& failure) {
  if (stage.is_over()) {
    return;
  }
  stage.failure = failure;
  release(stage);
  for (const auto* later : {&stage.consumers, &stage.needed_by}) {
    for (Stage* each : *later) {
      fail_from(*each, failure);
    }
  }
}

/// Runs `work`, and returns the user's error if it threw one.
template <class Work>
std::optional<Diagnostic> attempt(Execution& execution, Work&& work) {
  try {
    execution.failed = false;
    execution.check();
    work();
    return std::nullopt;
  } catch (const Error& error) {
    return error.diagnostic();
  }
}

class FanOut final : public Consumer {
 public:
  void push(const Batch& batch) override {
    for (Consumer* consumer : consumers) {
      consumer->push(batch);
    }
  }

  std::vector<Consumer*> consumers;
};

/// One thread's instances of a pipeline's stages.
class PipelineThread {
 public:
  PipelineThread(std::span<Stage* const> pipeline, size_t number, Execution& execution) : worker_{execution} {
    worker_.pipeline = number;
    for (Stage* stage : pipeline) {
      if (stage->sink) {
        auto writer = located(stage->span, [&] { return stage->sink->open(worker_); });
        writers_.push_back(writer.get());
        instances_[stage] = std::move(writer);
      } else if (stage->streaming) {
        instances_[stage] = stage->streaming(worker_, output_of(*stage));
      }
    }
  }

  void run(Stage& source, const std::function<bool()>& satisfied) {
    const auto reader = source.source->open(worker_);
    Consumer& out = output_of(source);
    while (!satisfied()) {
      worker_.execution.check();
      const std::optional<Morsel> morsel = reader->claim();
      if (!morsel) {
        break;
      }
      worker_.morsel = *morsel;
      reader->read(out);
      std::ranges::for_each(writers_, &Sink::Writer::end_morsel);
    }
    std::ranges::for_each(writers_, &Sink::Writer::close);
  }

 private:
  Consumer& output_of(const Stage& stage) {
    FanOut& fan = fans_.emplace_back();
    for (Stage* consumer : stage.consumers) {
      if (!consumer->failure) {
        fan.consumers.push_back(instances_.at(consumer).get());
      }
    }
    return fan.consumers.size() == 1 ? *fan.consumers[0] : fan;
  }

  Worker worker_;
  std::map<Stage*, std::unique_ptr<Consumer>> instances_;
  std::deque<FanOut> fans_;
  std::vector<Sink::Writer*> writers_;
};

void run_pipeline(std::span<Stage* const> pipeline, size_t number, Execution& execution) {
  Stage& source = *pipeline.back();
  std::vector<Sink*> sinks;
  for (const Stage* stage : pipeline) {
    if (stage->sink) {
      sinks.push_back(stage->sink.get());
    }
  }
  const auto satisfied = [&] { return std::ranges::all_of(sinks, &Sink::satisfied); };
  if (satisfied()) {
    return;
  }
  if (const size_t morsels = source.source->prepare(execution); morsels > 0 || !source.often_empty) {
    run_on_threads(execution, morsels, [&] { PipelineThread{pipeline, number, execution}.run(source, satisfied); });
    std::ranges::for_each(sinks, &Sink::end_pipeline);
  }
}

/// If all its feeders are done, so is a stage, once it is finished. Returns the failure of that.
std::optional<Diagnostic> complete(Stage& stage, Execution& execution) {
  if (stage.is_over() || !std::ranges::all_of(stage.feeders, &Stage::done)) {
    return std::nullopt;
  }
  const auto finish = [&] { located(stage.span, [&] { stage.sink->finish(execution); }); };
  auto failure = stage.sink ? attempt(execution, finish) : std::nullopt;
  if (!failure) {
    stage.done = true;
    release(stage);
  }
  return failure;
}

}  // namespace

void Dataflow::connect(Stage& feeder, Stage& consumer) {
  feeder.consumers.push_back(&consumer);
  consumer.feeders.push_back(&feeder);
}

void Dataflow::require(Stage& stage, Stage& need) {
  stage.needs.push_back(&need);
  need.needed_by.push_back(&stage);
}

/// Follows what the first ready source waits for, until it finds one that waits for nothing or for itself.
Stage* Dataflow::next_source() {
  const auto first = std::ranges::find_if(stages_, is_ready_source);
  std::set<Stage*> tried;
  for (Stage* source = first == stages_.end() ? nullptr : &*first; source;) {
    const auto pipeline = pipeline_of(*source);
    const auto blocked = std::ranges::find_if(pipeline, [](const Stage* stage) { return unmet_need(*stage); });
    if (blocked == pipeline.end()) {
      return source;
    }
    if (!tried.insert(source).second) {
      defer_blocked_stages(*source);
      return source;
    }
    source = ready_source_for(unmet_need(**blocked));
  }
  return nullptr;
}

/// When one source feeds both a join's sides, or a scalar and its use, the rows that must wait go into a buffer.
void Dataflow::defer_blocked_stages(Stage& source) {
  for (Stage* stage : pipeline_of(source)) {
    if (unmet_need(*stage)) {
      continue;
    }
    for (Stage*& consumer : stage->consumers) {
      if (!consumer->failure && unmet_need(*consumer)) {
        Breaker buffer = make_buffer();
        Stage& sink = add({.sink = std::move(buffer.sink), .feeders = {stage}});
        Stage& replay = add({.source = std::move(buffer.source), .consumers = {consumer}});
        require(replay, sink);
        for (Stage* need : consumer->needs) {
          require(replay, *need);
        }
        *std::ranges::find(consumer->feeders, stage) = &replay;
        consumer = &sink;
      }
    }
  }
}

void Dataflow::run(Execution& execution, bool carry_on) {
  const auto note = [&](Stage& stage, const std::optional<Diagnostic>& failure) {
    if (failure) {
      fail_from(stage, *failure);
    }
    for (auto other = stages_.begin(); failure && !carry_on && other != stages_.end(); ++other) {
      fail_from(*other, *failure);
    }
  };
  for (size_t number = 0; Stage* source = next_source(); ++number) {
    const auto pipeline = pipeline_of(*source);
    note(*source, attempt(execution, [&] { run_pipeline(pipeline, number, execution); }));
    for (auto stage = pipeline.rbegin(); stage != pipeline.rend(); ++stage) {
      note(**stage, (*stage)->publishes ? std::nullopt : complete(**stage, execution));
    }
  }
  for (Stage& stage : stages_) {
    note(stage, stage.publishes ? complete(stage, execution) : std::nullopt);
  }
}

}  // namespace trotter
