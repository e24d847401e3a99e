#pragma once

#include <string>

#include "runtime/tally.hpp"

namespace trotter {

/// The lines that say what went wrong in a job that went on: its findings and its functions' warnings.
std::string warnings_text(const JobCounts& counts);

/// The lines that say what a job read, wrote and counted, and how long it took.
std::string summary_text(const JobCounts& counts);

/// `place: message`.
std::string placed_message(const Finding& finding);

}  // namespace trotter
