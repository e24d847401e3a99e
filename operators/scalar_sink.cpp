#include "operators/scalar_sink.hpp"

namespace trotter {
namespace {

/// Hands every batch of every thread to one function.
class CallingSink final : public Sink {
 public:
  explicit CallingSink(std::function<void(const Batch&)> take) : take_{std::move(take)} {}

  std::unique_ptr<Writer> open(Worker&) override { return std::make_unique<Caller>(*this); }

 private:
  struct Caller final : Writer {
    explicit Caller(CallingSink& owner) : sink{owner} {}
    void push(const Batch& batch) override { sink.take_(batch); }

    CallingSink& sink;
  };

  std::function<void(const Batch&)> take_;
};

}  // namespace

std::shared_ptr<Sink> make_scalar_sink(ScalarValue& result, Diagnostic too_many) {
  const auto rows = std::make_shared<std::atomic<size_t>>();
  return std::make_shared<CallingSink>([&result, too_many = std::move(too_many), rows](const Batch& batch) {
    // Each member is written by the one batch that holds the first or the second row.
    const size_t before = rows->fetch_add(batch.rows);
    if (before == 0) {
      result.value = Value{batch[0], 0};
    }
    if (before < 2 && before + batch.rows >= 2) {
      result.fault = too_many;
    }
  });
}

std::shared_ptr<Sink> make_discarding_sink() {
  return std::make_shared<CallingSink>([](const Batch&) {});
}

}  // namespace trotter
