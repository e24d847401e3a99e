#include <algorithm>
#include <cmath>

#include "runtime/error.hpp"
#include "udf/aggregate/fold.hpp"
#include "udf/collection/bag_types.hpp"
#include "udf/collection/bag_vectors.hpp"
#include "udf/registry.hpp"

namespace trotter {
namespace {

/// The entropy, in nats, of the frequencies as they were seen.
struct Frequencies {
  double total;
  double weighted_logs;

  void add(int64_t count) {
    if (const auto weight = static_cast<double>(count); count > 0) {
      merge({weight, weight * std::log(weight)});
    }
  }
  void merge(const Frequencies& other) { *this = {total + other.total, weighted_logs + other.weighted_logs}; }
  [[nodiscard]] bool empty() const { return total == 0; }
  [[nodiscard]] double result() const { return empty() ? 0 : std::log(total) - weighted_logs / total; }
};

/// Each range is one group of equal values.
using Estimator = double (*)(std::span<const Range> groups);

double empirical(std::span<const Range> groups) {
  Frequencies frequencies{};
  for (const Range group : groups) {
    frequencies.add(group.size);
  }
  return frequencies.result();
}

/// Allows for values that the sample missed, judging by how many it holds only once.
double chao_shen(std::span<const Range> groups) {
  double total = 0;
  double singletons = 0;
  for (const Range group : groups) {
    total += group.size;
    singletons += group.size == 1;
  }
  const double coverage = 1 - std::min(singletons, total - 1) / total;
  double entropy = 0;
  for (const Range group : groups) {
    const double chance = coverage * (group.size / total);
    entropy -= chance * std::log(chance) / (1 - std::pow(1 - chance, total));
  }
  return entropy;
}

Estimator estimator_option(const Call& call) {
  const std::string name = word_option(call, 0, "empirical");
  if (name != "empirical" && name != "chaosh") {
    fail("the estimator of {} must be 'empirical' or 'chaosh', not {}", call.name, quote(name));
  }
  return name == "empirical" ? empirical : chao_shen;
}

/// The base of the logarithms, which sets the unit of the result.
enum class Base : uint8_t { natural, two, ten };

double in_base(Base base, double nats) {
  return base == Base::natural ? nats : nats / std::log(base == Base::two ? 2 : 10);
}

Base base_option(const Call& call, size_t index) {
  const std::string name = word_option(call, index, "log");
  if (name != "log" && name != "log2" && name != "log10") {
    fail("the logarithm of {} must be 'log', 'log2' or 'log10', not {}", call.name, quote(name));
  }
  return name == "log" ? Base::natural : name == "log2" ? Base::two : Base::ten;
}

/// With `conditional`, the entropy of the first field is taken from that of the whole tuple.
Overload entropy_of_bag(bool conditional) {
  return {.bind = [conditional](const Call& call) -> BoundFunction {
    check_counts(call, 1, 1, 2);
    const Type bag = bag_parameter(call, 0);
    if (conditional && bag.element() == Kind::tuple && bag.element().fields().size() != 2) {
      fail("{} needs a bag of pairs, not {}", call.name, spell(bag));
    }
    const auto kernel = [conditional, estimate = estimator_option(call), base = base_option(call, 1)](
                            const Batch& arguments, Arena& arena) {
      const Vector bags = compact_ranges(arguments[0], arena);
      const Groups whole = group_elements(bags, bags.elements(), arena);
      const Groups given = conditional ? group_elements(bags, tuple_field(bags.elements(), 0, arena), arena) : Groups{};
      return tabulate(Kind::float64, bags.size, bags.nulls, arena, [&](size_t row) {
        const auto of = [&](const Groups& groups) {
          return in_base(base, estimate(groups.groups.subspan(groups.rows[row].start, groups.rows[row].size)));
        };
        return conditional ? of(whole) - of(given) : of(whole);
      });
    };
    return {.result = {.type = Kind::float64}, .kernel = kernel, .parameters = {bag}};
  }};
}

template <Base base>
struct EntropyOfCounts {
  using Input = int64_t;
  using State = Frequencies;

  static void add(State& state, int64_t count, Arena& /*heap*/, Arena& /*scratch*/) { state.add(count); }
  static void merge(State& into, const State& from, Arena& /*heap*/) { into.merge(from); }
  static std::optional<double> finish(const State& state, Arena& /*scratch*/) {
    return state.empty() ? std::nullopt : std::optional{in_base(base, state.result())};
  }
};

BoundFunction bind_entropy_of_counts(const Call& call) {
  check_counts(call, 1, 1, 1);
  const Overload by_base[] = {fold<EntropyOfCounts<Base::natural>>(), fold<EntropyOfCounts<Base::two>>(),
                              fold<EntropyOfCounts<Base::ten>>()};
  return by_base[static_cast<size_t>(base_option(call, 0))].bind(call);
}

}  // namespace

void register_datafu_entropy(FunctionRegistry& registry) {
  registry.add({.pig = "datafu.pig.stats.entropy.Entropy",
                .usage = "bag",
                .summary = "The entropy of a bag's tuples; the constructor may choose 'empirical' or 'chaosh', and "
                           "then 'log', 'log2' or 'log10'.",
                .example_options = "'empirical', 'log2'",
                .example = "{('heads'), ('tails')}",
                .gives = "1.0"},
               {entropy_of_bag(false)});
  registry.add({.pig = "datafu.pig.stats.entropy.CondEntropy",
                .usage = "bag of (x, y)",
                .summary = "The entropy of y when x is known; the constructor is as for Entropy.",
                .example_options = "'empirical', 'log2'",
                .example = "{(1, 'heads'), (1, 'tails')}",
                .gives = "1.0"},
               {entropy_of_bag(true)});
  registry.add_aggregate({.pig = "datafu.pig.stats.entropy.EmpiricalCountEntropy",
                          .usage = "bag of counts",
                          .summary = "The entropy of values that occur so many times each; the constructor may choose "
                                     "'log', 'log2' or 'log10'.",
                          .example_options = "'log2'",
                          .example = "{(1), (1), (1), (1)}",
                          .gives = "2.0"},
                         {{.parameters = std::vector<Type>{Kind::int64}, .bind = bind_entropy_of_counts}});
}

}  // namespace trotter
