#include "operators/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "runtime/text/amounts.hpp"

namespace trotter {
namespace {

std::string amounts(const Traffic& traffic) {
  return count_text(traffic.rows, "row") + (traffic.bytes ? fmt::format(" ({})", size_text(*traffic.bytes)) : "");
}

/// A warning that quotes its row may have as many forms as there are rows, so only the commonest are shown.
std::string function_warnings(const JobCounts& counts) {
  constexpr size_t most_shown = 10;
  std::vector<std::pair<std::string_view, uint64_t>> warnings{counts.warnings.begin(), counts.warnings.end()};
  std::ranges::stable_sort(warnings, std::greater{}, [](const auto& warning) { return warning.second; });
  std::string text;
  size_t shown = 0;
  uint64_t others = 0;
  for (const auto& [message, times] : warnings) {
    if (message != Tally::other_names && shown++ < most_shown) {
      text += fmt::format("warning: {} ({})\n", message, count_text(times, "time"));
    } else {
      others += times;
    }
  }
  return others == 0 ? text : fmt::format("{}warning: functions gave {}\n", text, count_text(others, "other warning"));
}

}  // namespace

std::string placed_message(const Finding& finding) {
  return finding.place.empty() ? finding.message : fmt::format("{}: {}", finding.place, finding.message);
}

std::string warnings_text(const JobCounts& counts) {
  std::string text;
  std::set<std::string_view> hints{""};
  for (const Finding& finding : counts.findings) {
    text += fmt::format("warning: {}\n", placed_message(finding));
    text += hints.insert(finding.hint).second ? fmt::format("hint: {}\n", finding.hint) : "";
  }
  return text + function_warnings(counts);
}

std::string summary_text(const JobCounts& counts) {
  std::string text;
  for (const Traffic& input : counts.inputs) {
    text += fmt::format("read {} from {}\n", amounts(input), input.name);
  }
  for (const Traffic& output : counts.outputs) {
    text += fmt::format("wrote {} to {}\n", amounts(output), output.name);
  }
  for (const auto& [name, total] : counts.counters) {
    text += fmt::format("counter {}: {}\n", name, total);
  }
  const std::string spilled = counts.spilled_bytes > 0 ? ", and spilled " + size_text(counts.spilled_bytes) : "";
  return text + fmt::format("took {}{}\n", duration_text(counts.seconds), spilled);
}

}  // namespace trotter
