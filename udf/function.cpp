#include "udf/function.hpp"

namespace trotter {

std::span<const std::string_view> Aggregator::save(States states, Arena& scratch) const {
  const auto saved = scratch.allocate_span<std::string_view>(states.size());
  for (size_t row = 0; row < states.size(); ++row) {
    saved[row] = {&states.at<char>(row), state_size()};
  }
  return saved;
}

void Aggregator::restore(States states, std::span<const std::string_view> saved, Arena& /*heap*/) const {
  for (size_t row = 0; row < states.size(); ++row) {
    saved[row].copy(&states.at<char>(row), saved[row].size());
  }
}

}  // namespace trotter
