// Variance, covariance, correlation and regression. The steps are in Hive's order, so that the digits are Hive's.

#include <cmath>

#include "udf/aggregate/fold.hpp"
#include "udf/collection/bag_types.hpp"
#include "udf/hive/aggregate/parts.hpp"

namespace trotter::hive {
namespace {

using Answer = std::optional<double>;

/// Of one variable. `squares` is the sum of the squared distances from the mean.
struct Spread {
  double count;
  double sum;
  double squares;

  void add(double value, double /*again*/) {
    ++count;
    sum += value;
    if (count > 1) {
      const double gap = count * value - sum;
      squares += gap * gap / (count * (count - 1));
    }
  }
  void merge(const Spread& other) {
    const double gap = other.count / count * sum - other.sum;
    squares += other.squares + count / other.count / (count + other.count) * gap * gap;
    count += other.count;
    sum += other.sum;
  }
};

/// Of two. The last three are sums of products of distances from the means.
struct JointSpread {
  double count;
  double mean_x;
  double mean_y;
  double xx;
  double yy;
  double xy;

  void add(double y, double x) {
    const double gap_x = x - mean_x;
    const double gap_y = y - mean_y;
    ++count;
    mean_x += gap_x / count;
    mean_y += gap_y / count;
    if (count > 1) {
      xy += gap_x * (y - mean_y);
      xx += gap_x * (x - mean_x);
      yy += gap_y * (y - mean_y);
    }
  }
  void merge(const JointSpread& other) {
    const double total = count + other.count;
    const double gap_x = mean_x - other.mean_x;
    const double gap_y = mean_y - other.mean_y;
    const double weight = count * other.count / total;
    xx += other.xx + gap_x * gap_x * weight;
    yy += other.yy + gap_y * gap_y * weight;
    xy += other.xy + gap_x * gap_y * weight;
    mean_x = (mean_x * count + other.mean_x * other.count) / total;
    mean_y = (mean_y * count + other.mean_y * other.count) / total;
    count = total;
  }
};

/// Its first and last arguments, which are never null, go to `State::add`. `answer` sees no empty state.
template <class State>
class Moments final : public Aggregator {
 public:
  explicit Moments(Answer (*answer)(const State&)) : answer_{answer} {}

  [[nodiscard]] size_t state_size() const override { return sizeof(State); }

  void update(States states, const Batch& arguments, Arena&, Arena&) const override {
    const auto* firsts = arguments.columns.front().values<double>();
    const auto* lasts = arguments.columns.back().values<double>();
    for (size_t row = 0; row < states.size(); ++row) {
      states.at<State>(row).add(firsts[row], lasts[row]);
    }
  }

  void merge(States into, States from, Arena&) const override {
    for (size_t row = 0; row < into.size(); ++row) {
      if (into.at<State>(row).count == 0) {
        into.at<State>(row) = from.at<State>(row);
      } else if (from.at<State>(row).count != 0) {
        into.at<State>(row).merge(from.at<State>(row));
      }
    }
  }

  Vector finish(States states, Arena& scratch) const override {
    size_t row = 0;
    return map_rows({.rows = states.size()}, scratch, [&] {
      const auto& state = states.at<State>(row++);
      return state.count == 0 ? Answer{} : answer_(state);
    });
  }

 private:
  Answer (*answer_)(const State&);
};

/// A function of `arity` numbers, of which `passed` go to the state.
template <class State>
Overload moments(size_t arity, std::vector<size_t> passed, Answer (*answer)(const State&)) {
  return {.bind = [=](const Call& call) {
    check_counts(call, arity, arity);
    BoundFunction bound =
        adapt(std::make_shared<Moments<State>>(answer), Kind::float64, {.required = arity, .passed = passed});
    for (size_t i = 0; i < arity; ++i) {
      bound.parameters.push_back(double_parameter(call, i));
    }
    return bound;
  }};
}

/// Another aggregate of one of two numbers, over the rows that have both.
Overload of_pairs(std::string_view name, size_t passed) {
  return {.bind = [=](const Call& call) {
    check_counts(call, 2, 2);
    double_parameter(call, 0);
    double_parameter(call, 1);
    const BoundFunction inner =
        FunctionRegistry::hive().bind({.name = std::string{name}, .arguments = {call.arguments[passed]}});
    BoundFunction bound = adapt(inner.aggregator, inner.result.type, {.required = 2, .passed = {passed}});
    bound.parameters = argument_types(call);
    bound.parameters[passed] = inner.parameters[0];
    return bound;
  }};
}

Answer population_variance(const Spread& spread) {
  return spread.squares / spread.count;
}

Answer sample_variance(const Spread& spread) {
  return spread.count == 1 ? 0 : spread.squares / (spread.count - 1);
}

template <Answer (*variance)(const Spread&)>
Answer deviation(const Spread& spread) {
  return std::sqrt(*variance(spread));
}

Answer squares(const Spread& spread) {
  return spread.squares;
}

Answer products(const JointSpread& spread) {
  return spread.xy;
}

Answer population_covariance(const JointSpread& spread) {
  return spread.xy / spread.count;
}

Answer sample_covariance(const JointSpread& spread) {
  return spread.count == 1 ? Answer{} : spread.xy / (spread.count - 1);
}

Answer correlation(const JointSpread& spread) {
  return spread.xx == 0 || spread.yy == 0 ? Answer{} : spread.xy / std::sqrt(spread.xx) / std::sqrt(spread.yy);
}

Answer slope(const JointSpread& spread) {
  return spread.xx == 0 ? Answer{} : spread.xy / spread.xx;
}

Answer intercept(const JointSpread& spread) {
  return slope(spread).transform([&](double rise) { return spread.mean_y - rise * spread.mean_x; });
}

Answer determination(const JointSpread& spread) {
  return spread.xx == 0 ? Answer{} : spread.yy == 0 ? 1 : spread.xy * spread.xy / spread.xx / spread.yy;
}

}  // namespace

void register_moments(FunctionRegistry& registry) {
  const auto of_one = [&](std::string_view name, std::vector<std::string_view> aliases, std::string_view summary,
                          Answer (*answer)(const Spread&)) {
    registry.add_aggregate(
        {.hive = name, .aliases = std::move(aliases), .usage = "x", .summary = summary, .example = "4", .gives = "0.0"},
        {moments(1, {0}, answer)});
  };
  of_one("var_pop", {"variance"}, "The variance of a whole population.", population_variance);
  of_one("var_samp", {}, "The variance of a sample, which divides by one less than the count.", sample_variance);
  of_one("stddev_pop", {"std", "stddev"}, "The square root of `var_pop`.", deviation<population_variance>);
  of_one("stddev_samp", {}, "The square root of `var_samp`.", deviation<sample_variance>);

  const auto of_two = [&](std::string_view name, std::string_view summary, std::string_view gives, Overload overload) {
    registry.add_aggregate({.hive = name, .usage = "y, x", .summary = summary, .example = "4, 7", .gives = gives},
                           {std::move(overload)});
  };
  of_two("covar_pop", "The covariance of a whole population.", "0.0", moments(2, {1, 0}, population_covariance));
  of_two("covar_samp", "The covariance of a sample.", "NULL", moments(2, {1, 0}, sample_covariance));
  of_two("corr", "Pearson's coefficient of correlation.", "NULL", moments(2, {0, 1}, correlation));
  of_two("regr_slope", "The slope of the least-squares line.", "NULL", moments(2, {0, 1}, slope));
  of_two("regr_intercept", "Where the least-squares line has x = 0.", "NULL", moments(2, {0, 1}, intercept));
  of_two("regr_r2", "How much of y's variance that line explains.", "NULL", moments(2, {0, 1}, determination));
  of_two("regr_sxx", "The sum of x's squared distances from its mean.", "0.0", moments(2, {1}, squares));
  of_two("regr_syy", "The sum of y's squared distances from its mean.", "0.0", moments(2, {0}, squares));
  of_two("regr_sxy", "The sum of the products of those distances.", "0.0", moments(2, {0, 1}, products));
  of_two("regr_count", "The number of rows that have both values.", "1", of_pairs("count", 0));
  of_two("regr_avgx", "The mean of x in the rows that have both values.", "7.0", of_pairs("avg", 1));
  of_two("regr_avgy", "The mean of y in the rows that have both values.", "4.0", of_pairs("avg", 0));
}

}  // namespace trotter::hive
