#include "operators/summary.hpp"

#include <fmt/format.h>

#include <set>

#include "runtime/text/amounts.hpp"

namespace trotter {
namespace {

std::string amounts(const Traffic& traffic) {
  return count_text(traffic.rows, "row") + (traffic.bytes ? fmt::format(" ({})", size_text(*traffic.bytes)) : "");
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
  for (const auto& [message, times] : counts.warnings) {
    text += fmt::format("warning: {} ({})\n", message, count_text(times, "time"));
  }
  return text;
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
