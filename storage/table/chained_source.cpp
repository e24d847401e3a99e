#include "storage/table/chained_source.hpp"

#include <atomic>
#include <mutex>
#include <shared_mutex>
#include <utility>

namespace trotter::tables {
namespace {

class ChainedSource final : public Source {
 public:
  explicit ChainedSource(std::vector<std::unique_ptr<Source>> sources) : sources_{std::move(sources)} {}

  size_t prepare(Execution& execution) override {
    size_t morsels = 0;
    for (const auto& source : sources_) {
      morsels += source->prepare(execution);
    }
    return morsels;
  }

  std::unique_ptr<Reader> open(Worker& worker) override { return std::make_unique<ChainReader>(*this, worker); }

 private:
  class ChainReader final : public Reader {
   public:
    ChainReader(ChainedSource& chain, Worker& worker) : chain_{chain}, worker_{worker} {}

    std::optional<Morsel> claim() override {
      for (std::shared_lock claiming{chain_.mutex_}; chain_.current_ < chain_.sources_.size(); claiming.lock()) {
        if (!reader_ || opened_ != chain_.current_) {
          opened_ = chain_.current_;
          reader_ = chain_.sources_[opened_]->open(worker_);
        }
        if (const std::optional<Morsel> morsel = reader_->claim()) {
          ++chain_.claimed_;
          const double position =
              (static_cast<double>(opened_) + morsel->position) / static_cast<double>(chain_.sources_.size());
          return Morsel{chain_.first_index_ + morsel->index, position};
        }
        claiming.unlock();
        chain_.move_past(opened_);
      }
      return std::nullopt;
    }

    void read(Consumer& out) override { reader_->read(out); }

   private:
    ChainedSource& chain_;
    Worker& worker_;
    size_t opened_ = 0;
    std::unique_ptr<Reader> reader_;
  };

  /// Waits for the claims under way, since the next source's indexes follow theirs.
  void move_past(size_t source) {
    const std::scoped_lock lock{mutex_};
    if (current_ == source) {
      ++current_;
      first_index_ = claimed_;
    }
  }

  const std::vector<std::unique_ptr<Source>> sources_;
  std::shared_mutex mutex_;
  size_t current_ = 0;
  size_t first_index_ = 0;
  std::atomic<size_t> claimed_ = 0;
};

}  // namespace

std::unique_ptr<Source> chain_sources(std::vector<std::unique_ptr<Source>> sources) {
  return sources.size() == 1 ? std::move(sources[0]) : std::make_unique<ChainedSource>(std::move(sources));
}

}  // namespace trotter::tables
