#include <algorithm>
#include <cmath>
#include <limits>

#include "runtime/error.hpp"
#include "runtime/text/number_text.hpp"
#include "udf/collection/bag_types.hpp"
#include "udf/collection/bag_vectors.hpp"
#include "udf/datafu/chance.hpp"
#include "udf/datafu/numbers.hpp"
#include "udf/math/java_random.hpp"
#include "udf/registry.hpp"

namespace trotter {
namespace {

BoundFunction sampler(std::vector<Type> parameters, Kernel kernel) {
  return {.result = {.type = parameters[0]},
          .kernel = std::move(kernel),
          .parameters = std::move(parameters),
          .deterministic = false};
}

size_t count_option(const Call& call, size_t index, int least) {
  const int count = int_option(call, index, 0);
  if (count < least) {
    fail("constructor argument {} of {} must be at least {}, not {}", index + 1, call.name, least, count);
  }
  return count;
}

/// `size_for(row)` of each bag's tuples, in their order. Every such subset is as likely as any other.
template <class SizeFor>
Vector sample_evenly(const Vector& bags, Arena& arena, SizeFor size_for) {
  double wanted = 0;
  return select_elements(bags, arena, [&](size_t row, uint32_t element) {
    const Range range = bags.range(row);
    wanted = element == range.start ? size_for(row) : wanted;
    const bool chosen = wanted > 0 && random_fraction() * (range.end() - element) < wanted;
    wanted -= chosen;
    return chosen;
  });
}

BoundFunction bind_reservoir(const Call& call) {
  check_option_count(call, 1, 1);
  check_counts(call, 1, 1, 1);
  const auto size = static_cast<double>(count_option(call, 0, 1));
  return sampler({bag_parameter(call, 0)}, [size](const Batch& bags, Arena& arena) {
    return sample_evenly(bags[0], arena, [size](size_t) { return size; });
  });
}

// A third argument, a lower bound on the population, only saves DataFu work.
BoundFunction bind_simple(const Call& call) {
  check_counts(call, call.options.empty() ? 2 : 1, 3, 1);
  std::vector<Type> parameters{bag_parameter(call, 0)};
  if (call.arguments.size() > 1) {
    parameters.push_back(number_parameter(call, 1, Kind::float64));
  }
  const double preset = call.options.empty() ? 0 : fraction_option(call, 0);
  return sampler(parameters, [preset](const Batch& arguments, Arena& arena) {
    return sample_evenly(arguments[0], arena, [&](size_t row) {
      const double share =
          arguments.columns.size() > 1 ? required_number<double>(arguments[1], row, "SimpleRandomSample") : preset;
      if (!(share >= 0 && share <= 1)) {
        fail("the probability of SimpleRandomSample must be from 0 to 1, not {}", share);
      }
      return std::ceil(share * arguments[0].range(row).size);
    });
  });
}

struct Weighted {
  double weight;
  uint32_t element;
};

/// Puts `count` draws without replacement first. Each waits a random time at its own rate, and the soonest win.
void draw(std::span<Weighted> pool, size_t count) {
  for (Weighted& candidate : pool) {
    candidate.weight = std::log(-std::log(random_fraction())) - std::log(candidate.weight);
  }
  std::ranges::partial_sort(pool, pool.begin() + static_cast<ptrdiff_t>(count), {}, &Weighted::weight);
}

/// The same, but a draw at a time, which is slower and picks the tuples that DataFu picks for a seed.
void draw_seeded(std::span<Weighted> pool, size_t count, int64_t seed) {
  JavaRandom random{seed};
  for (; count > 0; --count, pool = pool.subspan(1)) {
    const double total = std::ranges::fold_left(pool, 0.0, [](double sum, Weighted next) { return sum + next.weight; });
    const double target = random.next_double();
    size_t chosen = 0;
    for (double passed = pool[0].weight; chosen + 1 < pool.size() && passed / total <= target;) {
      passed += pool[++chosen].weight;
    }
    std::swap(pool[0], pool[chosen]);
  }
}

struct WeightedSampler {
  std::string name;
  size_t weight_field;
  /// Otherwise a weight that is not positive is the least that there can be.
  bool needs_positive_weights = false;
  std::optional<int64_t> seed;
  /// A third argument overrides it.
  int64_t size = std::numeric_limits<int64_t>::max();

  Vector operator()(const Batch& arguments, Arena& arena) const {
    const Vector bags = compact_ranges(arguments[0], arena);
    const Vector weights = bag_column(bags, weight_field, Kind::float64, arena).elements();
    Picks picks{bags.size, weights.size, arena};
    std::vector<Weighted> pool;
    for (size_t row = 0; row < bags.size; ++row) {
      pool.clear();
      for (uint32_t element = bags.range(row).start; element < bags.range(row).end(); ++element) {
        pool.push_back({checked(required_number<double>(weights, element, name)), element});
      }
      const int64_t wanted = arguments.columns.size() > 2 ? required_number<int64_t>(arguments[2], row, name) : size;
      const size_t count = std::clamp<int64_t>(wanted, 0, std::ssize(pool));
      seed ? draw_seeded(pool, count, *seed) : draw(pool, count);
      for (size_t i = 0; i < count; ++i) {
        picks.add(pool[i].element);
      }
      picks.end_row();
    }
    const Vector samples = picks.take_from(bags);
    return needs_positive_weights ? samples : without_nulls(samples);
  }

  [[nodiscard]] double checked(double weight) const {
    if (needs_positive_weights && !(weight > 0)) {
      fail("the weights of {} must be above 0, but one is {}", name, weight);
    }
    return std::max(std::numeric_limits<double>::min(), weight);
  }
};

BoundFunction bind_weighted_reservoir(const Call& call) {
  check_option_count(call, 2, 2);
  check_counts(call, 1, 1, 2);
  const size_t field = count_option(call, 1, 0);
  return sampler({number_bag_parameter(call, field)},
                 WeightedSampler{.name = call.name,
                                 .weight_field = field,
                                 .needs_positive_weights = true,
                                 .size = static_cast<int64_t>(count_option(call, 0, 1))});
}

BoundFunction bind_weighted(const Call& call) {
  check_counts(call, 2, 3, 1);
  const auto seed = call.options.empty() ? std::nullopt : parse_java<int64_t>(call.options[0]);
  if (!seed && !call.options.empty()) {
    fail("the seed of {} must be a whole number, not {}", call.name, quote(call.options[0]));
  }
  const size_t field = static_cast<uint32_t>(constant_int(call, 1));
  std::vector<Type> parameters{number_bag_parameter(call, field), Kind::int32};
  if (call.arguments.size() == 3) {
    parameters.push_back(number_parameter(call, 2, Kind::int64));
  }
  return sampler(parameters, WeightedSampler{.name = call.name, .weight_field = field, .seed = seed});
}

Type ballots_type(Type candidate) {
  return Type::bag({{"position", Kind::int32}, {"score", Kind::float64}, {"candidate", candidate}});
}

/// Each tuple stands for each position of the sample with a chance just great enough that none is likely to go empty.
Vector vote(const Batch& arguments, Arena& arena) {
  constexpr std::string_view name = "SimpleRandomSampleWithReplacementVote";
  constexpr double failure_rate = 1e-4;
  const Vector& bags = arguments[0];
  Picks candidates{bags.size, bags.elements().size, arena};
  std::vector<int32_t> positions;
  for (size_t row = 0; row < bags.size; ++row) {
    const auto size = required_number<int32_t>(arguments[1], row, name);
    const auto population = required_number<int64_t>(arguments[2], row, name);
    if (size < 0 || population < 1) {
      fail("{} cannot sample {} tuples from {}", name, size, population);
    }
    const double log_of_miss = std::log(failure_rate / size) / static_cast<double>(population);
    const auto gap = [&] { return std::floor(std::log(random_fraction()) / log_of_miss); };
    for (uint32_t element = bags.range(row).start; element < bags.range(row).end() && size > 0; ++element) {
      for (double position = gap(); position < size; position += 1 + gap()) {
        candidates.add(element);
        positions.push_back(static_cast<int32_t>(position));
      }
    }
    candidates.end_row();
  }
  const Vector fields[] = {
      tabulate(Kind::int32, positions.size(), nullptr, arena, [&](size_t i) { return positions[i]; }),
      tabulate(Kind::float64, positions.size(), nullptr, arena, [](size_t) { return random_fraction(); }),
      candidates.take_from(bags).elements()};
  return lists_of(candidates.ranges(), bags.nulls, tuples_of(fields, arena), arena);
}

BoundFunction bind_vote(const Call& call) {
  check_counts(call, 3, 3);
  const Type bag = bag_parameter(call, 0);
  BoundFunction bound =
      sampler({bag, number_parameter(call, 1, Kind::int32), number_parameter(call, 2, Kind::int64)}, vote);
  bound.result.type = ballots_type(bag.element());
  return bound;
}

/// The candidate with the lowest score for each position.
Vector elect(const Batch& arguments, Arena& arena) {
  constexpr std::string_view name = "SimpleRandomSampleWithReplacementElect";
  const Vector bags = compact_ranges(arguments[0], arena);
  const auto fields = bags.elements().fields();
  const Groups contests = group_elements(bags, fields[0], arena);
  Picks winners{bags.size, contests.groups.size(), arena};
  for (const Range row : contests.rows) {
    for (const auto [start, size] : contests.groups.subspan(row.start, row.size)) {
      winners.add(std::ranges::min(contests.members.subspan(start, size), {},
                                   [&](uint32_t ballot) { return required_number<double>(fields[1], ballot, name); }));
    }
    winners.end_row();
  }
  return winners.take_from(with_elements(bags, fields[2], arena));
}

BoundFunction bind_elect(const Call& call) {
  check_counts(call, 1, 1);
  const Type given = field_type(call, bag_parameter(call, 0).element(), 2);
  if (!given.is_tuple() && !given.is_untyped()) {
    fail("{} needs the (position, score, candidate) tuples that voting gives", call.name);
  }
  const Type candidate = given.is_tuple() ? given : Type::open_tuple(given);
  return {.result = {.type = Type::list(candidate)}, .kernel = elect, .parameters = {ballots_type(candidate)}};
}

}  // namespace

void register_datafu_sampling(FunctionRegistry& registry) {
  registry.add({.pig = "datafu.pig.sampling.ReservoirSample",
                .usage = "bag",
                .summary = "As many of a bag's tuples as the constructor says, chosen at random.",
                .example_options = "'2'",
                .example = "{(7), (7), (7)}",
                .gives = "{(7),(7)}"},
               {{.bind = bind_reservoir}});
  registry.add({.pig = "datafu.pig.sampling.SimpleRandomSample",
                .usage = "bag, probability[, least population]",
                .summary = "That share of a bag's tuples, rounded up, chosen at random.",
                .example = "{(7), (7), (7)}, 0.5",
                .gives = "{(7),(7)}"},
               {{.bind = bind_simple}});
  registry.add({.pig = "datafu.pig.sampling.WeightedReservoirSample",
                .usage = "bag",
                .summary = "Tuples drawn at random by weight; the constructor gives how many, and the position of the "
                           "weight.",
                .example_options = "'1', '1'",
                .example = "{('a', 1.0E-300), ('b', 1.0)}",
                .gives = "{(b,1.0)}"},
               {{.bind = bind_weighted_reservoir}});
  registry.add({.pig = "datafu.pig.sampling.WeightedSample",
                .usage = "bag, position of weight[, limit]",
                .summary = "A bag's tuples in the order of random draws by weight; the constructor may give a seed.",
                .example_options = "'1'",
                .example = "{('a', 100), ('b', 1), ('c', 5), ('d', 2)}, 1, 3",
                .gives = "{(a,100),(c,5),(b,1)}"},
               {{.bind = bind_weighted}});
  registry.add({.pig = "datafu.pig.sampling.SimpleRandomSampleWithReplacementVote",
                .usage = "bag, sample size, least population",
                .summary = "The first step of sampling with replacement: a bag of (position, score, candidate).",
                .example = "{('a'), ('b')}, 3, 2",
                .gives = "*"},
               {{.bind = bind_vote}});
  registry.add(
      {.pig = "datafu.pig.sampling.SimpleRandomSampleWithReplacementElect",
       .usage = "bag of (position, score, candidate)",
       .summary = "The second step of sampling with replacement: the lowest-scoring candidate for each position.",
       .example = "{(0, 0.7, ('a')), (0, 0.2, ('b')), (1, 0.9, ('a'))}",
       .gives = "{(b),(a)}"},
      {{.bind = bind_elect}});
}

}  // namespace trotter
