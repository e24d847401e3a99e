#include "storage/table/mapping_sink.hpp"

namespace trotter::tables {
namespace {

class MappingSink final : public Sink {
 public:
  MappingSink(BatchMapping mapping, std::unique_ptr<Sink> next)
      : mapping_{std::move(mapping)}, next_{std::move(next)} {}

  std::unique_ptr<Writer> open(Worker& worker) override { return std::make_unique<MappingWriter>(*this, worker); }
  void end_pipeline() override { next_->end_pipeline(); }
  void finish(Execution& execution) override { next_->finish(execution); }

 private:
  class MappingWriter final : public Writer {
   public:
    MappingWriter(MappingSink& sink, Worker& worker)
        : mapping_{sink.mapping_}, next_{sink.next_->open(worker)}, arena_{worker.scratch} {}

    void push(const Batch& batch) override {
      const Arena::Scope scope{arena_};
      next_->push(mapping_(batch, arena_));
    }
    void end_morsel() override { next_->end_morsel(); }
    void close() override { next_->close(); }

   private:
    BatchMapping mapping_;
    std::unique_ptr<Writer> next_;
    Arena& arena_;
  };

  BatchMapping mapping_;
  std::unique_ptr<Sink> next_;
};

}  // namespace

std::unique_ptr<Sink> make_mapping_sink(BatchMapping mapping, std::unique_ptr<Sink> next) {
  return std::make_unique<MappingSink>(std::move(mapping), std::move(next));
}

}  // namespace trotter::tables
