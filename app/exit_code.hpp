#pragma once

#include "runtime/error.hpp"

namespace trotter {

/// Pig's exit codes, which wrapper scripts test.
enum class ExitCode : int {
  success = 0,
  /// Every output failed.
  failure = 2,
  /// Some outputs failed and others were written.
  partial_failure = 3,
  illegal_arguments = 4,
  /// A parameter has no value, or a file or shell command failed.
  io_error = 5,
  /// A mistake in the script, a missing input, an output that exists, or a DUMP that failed.
  script_error = 6,
  /// The command line has an unknown or incomplete flag.
  usage_error = 7,
  internal_error = 8,
};

/// An Error that ends the program with its own code. Any other is a script_error.
class Failure : public Error {
 public:
  Failure(ExitCode code, Diagnostic diagnostic) : Error{std::move(diagnostic)}, code_{code} {}

  [[nodiscard]] ExitCode code() const { return code_; }

 private:
  ExitCode code_;
};

/// Returns `work()`. An Error that it throws becomes a Failure with `code`.
template <class Work>
decltype(auto) failing_as(ExitCode code, Work&& work) {
  try {
    return work();
  } catch (const Error& error) {
    throw Failure{code, error.diagnostic()};
  }
}

}  // namespace trotter
