#pragma once

#include <exception>

#include "runtime/environment.hpp"
#include "runtime/error.hpp"

namespace trotter {

/// Prints an error on standard error, and adds it to the file or folder that `pig.logfile` names, if any.
void report(const Diagnostic& diagnostic, const Settings& settings);

/// What to report for any exception.
Diagnostic diagnostic_of(const std::exception& error);

}  // namespace trotter
