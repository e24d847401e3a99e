#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "lang/plan/plan.hpp"
#include "runtime/environment.hpp"

namespace trotter {

/// One table of an illustration: values of a node's rows, with a heading for each.
struct IllustratedStep {
  std::string title;
  plan::NodeId node{};
  std::vector<ExprPtr> values;
  std::vector<std::string> names;
};

/// How a language writes values and types.
struct Spelling {
  Vector (*values)(const Vector&, Arena&);
  std::string (*type)(Type);
};

/// Prints each step's rows, as they are when the inputs hold only a few of their real rows. Those are chosen to reach
/// the last step, which must depend on all the others. The plan must not be optimised. Nothing is written, but commands
/// and functions run many times over.
void illustrate(const plan::Plan& plan, const std::vector<IllustratedStep>& steps, Spelling spelling,
                const Environment& environment, const std::atomic<bool>& cancelled);

}  // namespace trotter
