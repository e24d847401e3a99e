#include <algorithm>
#include <cmath>
#include <numeric>

#include "runtime/error.hpp"
#include "runtime/text/number_text.hpp"
#include "runtime/vector/builder.hpp"
#include "udf/aggregate/fold.hpp"
#include "udf/collection/bag_types.hpp"
#include "udf/collection/bag_vectors.hpp"
#include "udf/core/cast.hpp"
#include "udf/datafu/numbers.hpp"
#include "udf/registry.hpp"

namespace trotter {
namespace {

/// The quantiles that a constructor asks for.
struct Quantiles {
  std::vector<double> fractions;
  /// Each fraction is a whole number of this many equal steps.
  int64_t steps = 1;
  Type result;
};

Quantiles listed_quantiles(std::vector<double> fractions) {
  constexpr int64_t finest = 100'000;
  int64_t step = finest;
  std::vector<Field> fields;
  for (const double fraction : fractions) {
    step = std::gcd(step, std::llround(fraction * finest));
    std::string name = "quantile_" + number_text(fraction);
    std::ranges::replace(name, '.', '_');
    fields.push_back({std::move(name), Kind::float64});
  }
  return {std::move(fractions), finest / step, Type::tuple(std::move(fields))};
}

Quantiles evenly_spaced_quantiles(int count) {
  Quantiles quantiles{.steps = count - 1};
  std::vector<Field> fields;
  for (int i = 0; i < count; ++i) {
    quantiles.fractions.push_back(i / (count - 1.0));
    fields.push_back({fmt::format("quantile_{}", i), Kind::float64});
  }
  quantiles.result = Type::tuple(std::move(fields));
  return quantiles;
}

Quantiles chosen_quantiles(const Call& call) {
  check_option_count(call, 1, any_number);
  if (call.options.size() == 1 && parse_java<double>(call.options[0]) > 1.0) {
    return evenly_spaced_quantiles(int_option(call, 0, 0));
  }
  std::vector<double> fractions;
  for (size_t i = 0; i < call.options.size(); ++i) {
    fractions.push_back(fraction_option(call, i));
  }
  return listed_quantiles(std::move(fractions));
}

Quantiles only_median(const Call& call) {
  check_option_count(call, 0, 0);
  return listed_quantiles({0.5});
}

/// The place, from 0, of the value with a rank that counts from 1.
uint32_t place_of(double rank, size_t count) {
  return static_cast<uint32_t>(std::clamp(rank, 1.0, static_cast<double>(count))) - 1;
}

/// The R-2 estimate: the mean of the values either side of each fraction. Only those values are read and cast.
Vector quantiles_of_sorted(const Vector& bags, const Quantiles& quantiles, std::string_view name, Arena& arena) {
  const Vector values = tuple_field(bags.elements(), 0, arena);
  const auto is_empty = [&](size_t row) { return bags.range(row).size == 0; };
  const auto* empty = tabulate(Kind::boolean, bags.size, nullptr, arena, is_empty).values<uint8_t>();
  std::vector<Vector> fields;
  for (const double fraction : quantiles.fractions) {
    const auto either_side = [&](size_t i) {
      const auto [start, count] = bags.range(i / 2);
      const double middle = count * fraction + 0.5;
      const double rank = i % 2 == 0 ? std::ceil(middle - 0.5) : std::floor(middle + 0.5);
      return count == 0 ? no_row : start + place_of(rank, count);
    };
    const Vector pairs = cast_vector(gather(values, bags.size * 2, arena, either_side), Kind::float64, arena);
    const auto value = [&](size_t i) { return required_number<double>(pairs, i, name); };
    fields.push_back(tabulate(Kind::float64, bags.size, nullptr, arena,
                              [&](size_t row) { return empty[row] ? 0 : (value(2 * row) + value(2 * row + 1)) / 2; }));
  }
  return with_nulls(tuples_of(fields, arena), empty, arena);
}

Overload of_sorted_bag(Quantiles (*choose)(const Call&)) {
  return {.bind = [choose](const Call& call) -> BoundFunction {
    check_counts(call, 1, 1, any_number);
    const Quantiles quantiles = choose(call);
    return {
        .result = {.type = quantiles.result},
        .kernel = [quantiles, name = call.name](
                      const Batch& bags, Arena& arena) { return quantiles_of_sorted(bags[0], quantiles, name, arena); },
        .parameters = {number_bag_parameter(call, 0)}};
  }};
}

/// Keeps every value and selects among them, so that the result is exact, whatever the order of the rows.
class RankSelector : public Aggregator {
 public:
  RankSelector(Quantiles quantiles, std::string name)
      : quantiles_{std::move(quantiles)}, name_{std::move(name)}, ascending_(quantiles_.fractions.size()) {
    std::iota(ascending_.begin(), ascending_.end(), 0);
    std::ranges::sort(ascending_, {}, [&](size_t field) { return quantiles_.fractions[field]; });
  }

  [[nodiscard]] size_t state_size() const override { return sizeof(State); }

  void update(States states, const Batch& arguments, Arena& heap, Arena& /*scratch*/) const override {
    for (size_t row = 0; row < states.size(); ++row) {
      states.at<State>(row).add(required_number<double>(arguments[0], row, name_), heap);
    }
  }

  void merge(States into, States from, Arena& /*heap*/) const override {
    for (size_t row = 0; row < into.size(); ++row) {
      auto& state = into.at<State>(row);
      const auto& other = from.at<State>(row);
      Chunk* oldest = other.newest;
      while (oldest != nullptr && oldest->older != nullptr) {
        oldest = oldest->older;
      }
      if (oldest != nullptr) {
        oldest->older = state.newest;
        state = {other.newest, state.count + other.count};
      }
    }
  }

  Vector finish(States states, Arena& scratch) const override {
    VectorBuilder result{quantiles_.result, scratch, states.size()};
    Arena room{scratch.budget()};
    for (size_t row = 0; row < states.size(); ++row) {
      const Arena::Scope scope{room};
      const auto values = room.allocate_span<double>(states.at<State>(row).count);
      double* next = values.data();
      for (const Chunk* chunk = states.at<State>(row).newest; chunk != nullptr; chunk = chunk->older) {
        next = std::copy_n(chunk->values, chunk->size, next);
      }
      if (values.empty()) {
        result.append_null();
      } else {
        select(values, result);
      }
    }
    return result.finish();
  }

  [[nodiscard]] bool is_flat() const override { return false; }

  std::span<const std::string_view> save(States states, Arena& scratch) const override {
    return save_each<State>(
        states, scratch, [](const State& state) { return state.count * sizeof(double); },
        [](const State& state, char* to) {
          for (const Chunk* chunk = state.newest; chunk != nullptr; chunk = chunk->older) {
            to = std::ranges::fold_left(std::span{chunk->values, chunk->size}, to, store<double>);
          }
        });
  }

  void restore(States states, std::span<const std::string_view> saved, Arena& heap) const override {
    for (size_t row = 0; row < states.size(); ++row) {
      for (size_t at = 0; at < saved[row].size(); at += sizeof(double)) {
        states.at<State>(row).add(load<double>(&saved[row][at]), heap);
      }
    }
  }

 private:
  struct Chunk {
    Chunk* older;
    double* values;
    uint32_t size;
    uint32_t capacity;
  };
  struct State {
    Chunk* newest;
    size_t count;

    void add(double value, Arena& heap) {
      if (newest == nullptr || newest->size == newest->capacity) {
        const auto capacity = static_cast<uint32_t>(std::clamp<size_t>(count, 4, 4096));
        auto* chunk = heap.allocate<Chunk>(1);
        *chunk = {.older = newest, .values = heap.allocate<double>(capacity), .capacity = capacity};
        newest = chunk;
      }
      newest->values[newest->size++] = value;
      ++count;
    }
  };

  void select(std::span<double> values, VectorBuilder& result) const {
    const auto steps = static_cast<double>(quantiles_.steps);
    const double per_step = static_cast<double>(values.size()) / steps;
    auto unsettled = values.begin();
    for (const size_t field : ascending_) {
      const double rank = std::ceil(std::round(quantiles_.fractions[field] * steps) * per_step);
      const auto chosen = values.begin() + place_of(rank, values.size());
      std::nth_element(unsettled, chosen, values.end(),
                       [](double a, double b) { return a < b || (std::isnan(b) && !std::isnan(a)); });
      result.child(field).append(*chosen);
      unsettled = chosen;
    }
    result.end_row();
  }

  Quantiles quantiles_;
  std::string name_;
  std::vector<size_t> ascending_;
};

Overload of_any_values(Quantiles (*choose)(const Call&)) {
  return {.parameters = std::vector<Type>{Kind::float64}, .bind = [choose](const Call& call) -> BoundFunction {
            const Quantiles quantiles = choose(call);
            return {.result = {.type = quantiles.result},
                    .aggregator = std::make_shared<RankSelector>(quantiles, call.name)};
          }};
}

}  // namespace

void register_datafu_quantiles(FunctionRegistry& registry) {
  registry.add({.pig = "datafu.pig.stats.Quantile",
                .usage = "sorted bag",
                .summary = "A tuple of the quantiles of a sorted bag; the constructor lists them, or says how many "
                           "evenly spaced ones to give.",
                .example_options = "'0.0', '0.5', '1.0'",
                .example = "{(1), (2), (3), (10)}",
                .gives = "(1.0,2.5,10.0)"},
               {of_sorted_bag(chosen_quantiles)});
  registry.add({.pig = "datafu.pig.stats.Median",
                .usage = "sorted bag",
                .summary = "A tuple of the median of a sorted bag.",
                .example = "{(1), (2), (3), (10)}",
                .gives = "(2.5)"},
               {of_sorted_bag(only_median)});
  registry.add_aggregate({.pig = "datafu.pig.stats.StreamingQuantile",
                          .usage = "bag",
                          .summary = "A tuple of the values at the quantiles of a bag in any order; the constructor "
                                     "is as for Quantile.",
                          .example_options = "'3'",
                          .example = "{(10), (3), (1), (2)}",
                          .gives = "(1.0,2.0,10.0)"},
                         {of_any_values(chosen_quantiles)});
  registry.add_aggregate({.pig = "datafu.pig.stats.StreamingMedian",
                          .usage = "bag",
                          .summary = "A tuple of the middle value of a bag in any order, or the lower of the two.",
                          .example = "{(10), (3), (1), (2)}",
                          .gives = "(2.0)"},
                         {of_any_values(only_median)});
}

}  // namespace trotter
