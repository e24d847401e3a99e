#include <cmath>
#include <numbers>

#include "runtime/error.hpp"
#include "udf/aggregate/fold.hpp"
#include "udf/collection/bag_types.hpp"
#include "udf/collection/bag_vectors.hpp"
#include "udf/datafu/numbers.hpp"
#include "udf/scalar.hpp"

namespace trotter {
namespace {

/// Plain sums, because they give the digits that DataFu gives.
struct Variance {
  using Input = double;
  struct State {
    double count;
    double sum;
    double squares;
  };

  static void add(State& state, double value, Arena& heap, Arena& /*scratch*/) {
    merge(state, {1, value, value * value}, heap);
  }
  static void merge(State& into, const State& from, Arena& /*heap*/) {
    into = {into.count + from.count, into.sum + from.sum, into.squares + from.squares};
  }
  static std::optional<double> finish(const State& state, Arena& /*scratch*/) {
    if (state.count == 0) {
      return std::nullopt;
    }
    const double mean = state.sum / state.count;
    return state.squares / state.count - mean * mean;
  }
};

/// Exact sums, and rounded ones for when those overflow.
struct WholeVariance {
  using Input = int64_t;
  struct State {
    Variance::State rounded;
    uint64_t sum;
    uint64_t squares;
  };

  static void add(State& state, int64_t value, Arena& heap, Arena& scratch) {
    Variance::add(state.rounded, static_cast<double>(value), heap, scratch);
    state.sum += value;
    state.squares += static_cast<uint64_t>(value) * value;
  }
  static void merge(State& into, const State& from, Arena& heap) {
    Variance::merge(into.rounded, from.rounded, heap);
    into.sum += from.sum;
    into.squares += from.squares;
  }
  static std::optional<double> finish(const State& state, Arena& scratch) {
    const Variance::State exact{state.rounded.count, static_cast<double>(static_cast<int64_t>(state.sum)),
                                static_cast<double>(state.squares)};
    return Variance::finish(state.rounded.squares < 0x1p63 ? exact : state.rounded, scratch);
  }
};

/// The distance from the mean that a standard normal variable exceeds with probability `alpha`, by bisection.
double critical_value(double alpha) {
  double low = 0;
  for (double step = 32; low + step > low; step /= 2) {
    low += std::erfc((low + step) / std::numbers::sqrt2) > alpha ? step : 0;
  }
  return low;
}

struct Interval {
  double lower;
  double upper;
};

Interval wilson_interval(int64_t successes, int64_t trials, double alpha, double z) {
  if (successes < 0 || successes > trials) {
    fail("WilsonBinConf cannot have {} successes in {} trials", successes, trials);
  }
  if (trials == 0) {
    return {0, 0};
  }
  const auto n = static_cast<double>(trials);
  const double rate = static_cast<double>(successes) / n;
  const double centre = rate + z * z / 2 / n;
  const double reach = z * std::sqrt((rate * (1 - rate) + z * z / 4 / n) / n);
  const double scale = 1 + z * z / n;
  // One success or one failure takes its bound from the Poisson distribution, as in R's Hmisc.
  return {.lower = successes == 1 ? -std::log(1 - alpha) / n : (centre - reach) / scale,
          .upper = successes == trials - 1 ? 1 + std::log(1 - alpha) / n : (centre + reach) / scale};
}

BoundFunction bind_wilson(const Call& call) {
  check_option_count(call, 1, 1);
  check_counts(call, 2, 2, 1);
  const double alpha = fraction_option(call, 0);
  const auto kernel = [alpha, z = critical_value(alpha)](const Batch& counts, Arena& arena) {
    const auto bound = [&](double Interval::* end) {
      return map_rows(counts, arena, [&](int64_t successes, int64_t trials) {
        return wilson_interval(successes, trials, alpha, z).*end;
      });
    };
    const Vector ends[] = {bound(&Interval::lower), bound(&Interval::upper)};
    return with_nulls(tuples_of(ends, arena), ends[0].nulls, arena);
  };
  return {.result = {.type = Type::tuple({{"lower", Kind::float64}, {"upper", Kind::float64}})},
          .kernel = kernel,
          .parameters = {number_parameter(call, 0, Kind::int64), number_parameter(call, 1, Kind::int64)}};
}

Vector markov_pairs(const Vector& bags, int64_t lookahead, Arena& arena) {
  Picks earlier{bags.size, bags.elements().size, arena};
  Picks later{bags.size, bags.elements().size, arena};
  for (size_t row = 0; row < bags.size; ++row) {
    const Range range = bags.range(row);
    for (uint32_t first = range.start; first < range.end(); ++first) {
      for (uint32_t second = first + 1; second < range.end() && second - first <= lookahead; ++second) {
        earlier.add(first);
        later.add(second);
      }
    }
    earlier.end_row();
    later.end_row();
  }
  const Vector pair[] = {earlier.take_from(bags).elements(), later.take_from(bags).elements()};
  return lists_of(earlier.ranges(), bags.nulls, tuples_of(pair, arena), arena);
}

BoundFunction bind_markov_pairs(const Call& call) {
  check_counts(call, 1, 1, 1);
  const Type bag = bag_parameter(call, 0);
  return {.result = {.type = Type::bag({{"elem1", bag.element()}, {"elem2", bag.element()}})},
          .kernel = [lookahead = int_option(call, 0, 1)](
                        const Batch& bags, Arena& arena) { return markov_pairs(bags[0], lookahead, arena); },
          .parameters = {bag}};
}

Vector count_distinct(const Batch& arguments, Arena& arena) {
  const Vector bags = compact_ranges(arguments[0], arena);
  const Groups groups = group_elements(bags, bags.elements(), arena);
  return tabulate(Kind::int64, bags.size, bags.nulls, arena,
                  [&](size_t row) { return int64_t{groups.rows[row].size}; });
}

// The constructor's precision only tunes an estimate, and the count here is exact.
BoundFunction bind_count_distinct(const Call& call) {
  check_counts(call, 1, 1, 1);
  return {.result = {.type = Kind::int64}, .kernel = count_distinct, .parameters = {bag_parameter(call, 0)}};
}

double miles_between(double latitude1, double longitude1, double latitude2, double longitude2) {
  constexpr double earth_radius = 3958.75;
  const auto radians = [](double degrees) { return degrees / 180 * std::numbers::pi; };
  const double north = std::sin(radians(latitude2 - latitude1) / 2);
  const double east = std::sin(radians(longitude2 - longitude1) / 2);
  const double haversine = north * north + std::cos(radians(latitude1)) * std::cos(radians(latitude2)) * east * east;
  return earth_radius * (2 * std::atan2(std::sqrt(haversine), std::sqrt(1 - haversine)));
}

}  // namespace

void register_datafu_statistics(FunctionRegistry& registry) {
  registry.add_aggregate({.pig = "datafu.pig.stats.VAR",
                          .aliases = {"datafu.pig.stats.IntVAR", "datafu.pig.stats.LongVAR",
                                      "datafu.pig.stats.FloatVAR", "datafu.pig.stats.DoubleVAR"},
                          .usage = "bag",
                          .summary = "The population variance of the numbers that are not null.",
                          .example = "{(1), (2), (3), (4)}",
                          .gives = "1.25"},
                         {fold<WholeVariance>(), fold<Variance>()});
  registry.add({.pig = "datafu.pig.stats.WilsonBinConf",
                .usage = "successes, trials",
                .summary = "The Wilson interval (lower, upper) for a rate of success, with the constructor's chance of "
                           "missing it.",
                .example_options = "'0.05'",
                .example = "0, 0",
                .gives = "(0.0,0.0)"},
               {{.bind = bind_wilson}});
  registry.add({.pig = "datafu.pig.stats.MarkovPairs",
                .usage = "bag",
                .summary = "Pairs each tuple with the next one, or with as many that follow as the constructor says.",
                .example = "{(1), (4), (7)}",
                .gives = "{((1),(4)),((4),(7))}"},
               {{.bind = bind_markov_pairs}});
  registry.add({.pig = "datafu.pig.stats.HyperLogLogPlusPlus",
                .usage = "bag",
                .summary = "The number of distinct tuples, which is exact here and not an estimate.",
                .example = "{(1, 'a'), (1, 'b'), (1, 'a')}",
                .gives = "2"},
               {{.bind = bind_count_distinct}});
  registry.add({.pig = "datafu.pig.geo.HaversineDistInMiles",
                .usage = "latitude, longitude, latitude, longitude",
                .summary = "The miles along a great circle between two places that are given in degrees.",
                .example = "51.5, 0.0, 51.5, 0.0",
                .gives = "0.0"},
               {{.parameters = std::vector<Type>(4, Kind::float64), .bind = [](const Call& call) {
                   BoundFunction bound = scalar<miles_between>().bind(call);
                   bound.result.name = "dist";
                   return bound;
                 }}});
}

}  // namespace trotter
