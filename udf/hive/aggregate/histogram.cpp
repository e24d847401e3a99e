#include "udf/hive/aggregate/histogram.hpp"
#include "udf/aggregate/fold.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/vector/builder.hpp"
#include "udf/math/java_random.hpp"

namespace trotter::hive {
namespace {

struct Bin {
  double centre;
  double count;

  void absorb(const Bin& other) {
    const double total = count + other.count;
    centre = centre * (count / total) + other.centre / total * other.count;
    count = total;
  }
};

/// Sorts bins, and joins those at one place.
std::span<Bin> coalesce(std::span<Bin> bins) {
  std::ranges::sort(bins, {}, &Bin::centre);
  size_t kept = 0;
  for (const Bin& bin : bins) {
    if (kept > 0 && bins[kept - 1].centre == bin.centre) {
      bins[kept - 1].count += bin.count;
    } else {
      bins[kept++] = bin;
    }
  }
  return bins.first(kept);
}

/// Each round joins many of the nearest pairs at once.
std::span<Bin> shrink_in_rounds(std::span<Bin> bins, size_t most) {
  std::vector<double> gaps;
  for (bins = coalesce(bins); bins.size() > most;) {
    size_t joins = std::min(bins.size() - most, bins.size() / 3);
    gaps.resize(bins.size() - 1);
    for (size_t i = 0; i < gaps.size(); ++i) {
      gaps[i] = bins[i + 1].centre - bins[i].centre;
    }
    std::ranges::nth_element(gaps, gaps.begin() + static_cast<ptrdiff_t>(joins - 1));
    const double widest = gaps[joins - 1];
    size_t kept = 0;
    for (size_t i = 0; i < bins.size(); ++i, ++kept) {
      bins[kept] = bins[i];
      if (joins > 0 && i + 1 < bins.size() && !(bins[i + 1].centre - bins[i].centre > widest)) {
        bins[kept].absorb(bins[++i]);
        --joins;
      }
    }
    bins = bins.first(kept);
  }
  return bins;
}

/// Hive's own way, with its choice among ties: a pair is joined as each value arrives, in time that grows with `most`.
std::vector<Bin> shrink_on_arrival(std::span<const Bin> arrivals, size_t most) {
  constexpr int64_t hive_seed = 31183;
  JavaRandom random{hive_seed};
  std::vector<Bin> bins;
  for (const Bin& arrival : arrivals) {
    const auto place = std::ranges::lower_bound(bins, arrival.centre, {}, &Bin::centre);
    if (place != bins.end() && place->centre == arrival.centre) {
      place->count += arrival.count;
      continue;
    }
    bins.insert(place, arrival);
    if (bins.size() > most) {
      const auto gap = [](auto left) { return left[1].centre - left[0].centre; };
      auto nearest = bins.begin();
      double ties = 1;
      for (auto left = nearest + 1; left + 1 != bins.end(); ++left) {
        ties = gap(left) < gap(nearest) ? 1 : ties;
        if (gap(left) < gap(nearest) || (gap(left) == gap(nearest) && random.next_double() <= 1 / ++ties)) {
          nearest = left;
        }
      }
      nearest->absorb(nearest[1]);
      bins.erase(nearest + 1);
    }
  }
  return bins;
}

class Histogram final : public Aggregator {
 public:
  explicit Histogram(size_t bins) : bins_{bins}, most_held_{std::max(4 * bins, 8192UZ)} {}

  [[nodiscard]] size_t state_size() const override { return sizeof(State); }

  void update(States states, const Batch& arguments, Arena& heap, Arena&) const override {
    for (size_t row = 0; row < states.size(); ++row) {
      if (const double value = arguments[0].values<double>()[row]; !std::isnan(value)) {
        add(states.at<State>(row), {value, 1}, heap);
      }
    }
  }

  void merge(States into, States from, Arena& heap) const override {
    for (size_t row = 0; row < into.size(); ++row) {
      into.at<State>(row).was_shrunk |= from.at<State>(row).was_shrunk;
      for (const Bin& bin : from.at<State>(row).held()) {
        add(into.at<State>(row), bin, heap);
      }
    }
  }

  Vector finish(States states, Arena& scratch) const override {
    constexpr size_t most_bins_on_arrival = 256;
    VectorBuilder lists{Type::array(Type::tuple({{"x", Kind::float64}, {"y", Kind::float64}})), scratch};
    for (size_t row = 0; row < states.size(); ++row) {
      const auto& state = states.at<State>(row);
      std::vector<Bin> bins;
      if (!state.was_shrunk && bins_ <= most_bins_on_arrival) {
        bins = shrink_on_arrival(state.held(), bins_);
      } else {
        bins.assign_range(shrink_in_rounds(state.held(), bins_));
      }
      for (const Bin& bin : bins) {
        lists.child().child(0).append(bin.centre);
        lists.child().child(1).append(bin.count);
        lists.child().end_row();
      }
      bins.empty() ? lists.append_null() : lists.end_row();
    }
    return lists.finish();
  }

  [[nodiscard]] bool is_flat() const override { return false; }

  std::span<const std::string_view> save(States states, Arena& scratch) const override {
    return save_each<State>(
        states, scratch, [](const State& state) { return 1 + state.held().size_bytes(); },
        [](const State& state, char* to) {
          std::ranges::fold_left(state.held(), store(to, state.was_shrunk), store<Bin>);
        });
  }

  void restore(States states, std::span<const std::string_view> saved, Arena& heap) const override {
    for (size_t row = 0; row < states.size(); ++row) {
      states.at<State>(row).was_shrunk = saved[row][0] != 0;
      for (size_t at = 1; at < saved[row].size(); at += sizeof(Bin)) {
        add(states.at<State>(row), load<Bin>(&saved[row][at]), heap);
      }
    }
  }

 private:
  struct State {
    /// In order of arrival, until they are first shrunk.
    Bin* bins;
    size_t size;
    size_t capacity;
    bool was_shrunk;

    [[nodiscard]] std::span<Bin> held() const { return {bins, size}; }
  };

  void add(State& state, const Bin& bin, Arena& heap) const {
    if (state.size == most_held_) {
      state.size = shrink_in_rounds(state.held(), most_held_ / 4).size();
      state.was_shrunk = true;
    } else if (state.size == state.capacity) {
      state.capacity = std::clamp(state.capacity * 2, 2UZ, most_held_);
      state.bins = std::ranges::copy(state.held(), heap.allocate<Bin>(state.capacity)).out - state.size;
    }
    state.bins[state.size++] = bin;
  }

  size_t bins_;
  size_t most_held_;
};

}  // namespace

AggregatorPtr make_histogram(size_t bins) {
  return std::make_shared<Histogram>(bins);
}

}  // namespace trotter::hive
