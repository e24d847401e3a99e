#include "operators/streaming.hpp"

#include <algorithm>

namespace trotter {
namespace {

class Project final : public Consumer {
 public:
  Project(Evaluator values, Worker& worker, Consumer& out) : values_{std::move(values)}, worker_{worker}, out_{out} {}

  void push(const Batch& batch) override {
    const Arena::Scope scope{worker_.scratch};
    out_.push(values_.evaluate(batch, worker_.scratch));
  }

 private:
  Evaluator values_;
  Worker& worker_;
  Consumer& out_;
};

/// An operator that gives `values` for rows that it chooses by one expression.
class Chooser : public Consumer {
 public:
  Chooser(Evaluator choice, Evaluator values, Worker& worker, Consumer& out)
      : choice_{std::move(choice)}, values_{std::move(values)}, worker_{worker}, arena_{worker.scratch}, out_{out} {}

 protected:
  Evaluator choice_;
  Evaluator values_;
  Worker& worker_;
  Arena& arena_;
  Consumer& out_;
};

class Filter final : public Chooser {
 public:
  using Chooser::Chooser;

  void push(const Batch& batch) override {
    const Arena::Scope scope{arena_};
    const Rows kept = true_rows(choice_.evaluate(batch, arena_)[0], arena_);
    if (kept.size() == batch.rows) {
      out_.push(values_.evaluate(batch, arena_));
    } else if (!kept.empty()) {
      out_.push(values_.evaluate(batch, kept, arena_));
    }
  }
};

class Unnest final : public Chooser {
 public:
  using Chooser::Chooser;

  void push(const Batch& batch) override {
    const Arena::Scope scope{arena_};
    const Vector lists = choice_.evaluate(batch, arena_)[0];
    const Batch values = values_.evaluate(batch, arena_);
    // Rows may share one long list, so their elements are laid out for a few rows at a time.
    const size_t most_elements = std::max(lists.elements().size, worker_.execution.batch_rows);
    for (size_t start = 0, end = 0; start < batch.rows; start = end) {
      for (size_t elements = 0; end < batch.rows && elements + lists.range(end).size <= most_elements; ++end) {
        elements += lists.range(end).size;
      }
      push_elements(values, lists, start, end - start);
    }
  }

 private:
  void push_elements(const Batch& values, const Vector& lists, size_t first_row, size_t rows) {
    const Arena::Scope scope{arena_};
    const Vector compact = compact_ranges(slice(lists, first_row, rows, arena_), arena_);
    const Rows owners = values.columns.empty() ? Rows{} : element_owners(compact, arena_);
    in_batches(compact.elements().size, worker_, [&](size_t start, size_t count) {
      const auto columns = arena_.allocate_span<Vector>(values.columns.size() + 1);
      for (size_t i = 0; i < values.columns.size(); ++i) {
        columns[i] = take(slice(values[i], first_row, rows, arena_), owners.subspan(start, count), arena_);
      }
      columns.back() = slice(compact.elements(), start, count, arena_);
      out_.push({columns, count});
    });
  }
};

template <class Kind>
Operator make_chooser(RowSource input, ExprPtr choice, std::vector<ExprPtr> values) {
  return [input = std::move(input), choice = std::move(choice), values = std::move(values)](Worker& worker,
                                                                                            Consumer& out) {
    return std::make_unique<Kind>(input.evaluator({&choice, 1}), input.evaluator(values), worker, out);
  };
}

}  // namespace

Operator make_project(RowSource input, std::vector<ExprPtr> values) {
  return [input = std::move(input), values = std::move(values)](Worker& worker, Consumer& out) {
    return std::make_unique<Project>(input.evaluator(values), worker, out);
  };
}

Operator make_filter(RowSource input, ExprPtr condition, std::vector<ExprPtr> values) {
  return make_chooser<Filter>(std::move(input), std::move(condition), std::move(values));
}

Operator make_unnest(RowSource input, ExprPtr list, std::vector<ExprPtr> values) {
  return make_chooser<Unnest>(std::move(input), std::move(list), std::move(values));
}

}  // namespace trotter
