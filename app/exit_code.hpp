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

/// Hive's. A shell or file command that fails ends the script with its own.
namespace hive_exit_code {
/// A statement that changes the catalog failed, or one of the command line's own commands.
inline constexpr ExitCode command_failed{1};
inline constexpr ExitCode usage_error{2};
inline constexpr ExitCode job_failed{2};
inline constexpr ExitCode unreadable_script{3};
/// A mistake in a statement's syntax or meaning.
inline constexpr ExitCode script_error{64};
}  // namespace hive_exit_code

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
