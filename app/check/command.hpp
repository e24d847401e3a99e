#pragma once

#include <span>
#include <string>

#include "runtime/environment.hpp"

namespace trotter::check {

/// `trotter check`, given the words after it. Gives 0 if every script will run, or else 1. Throws Failure.
int run_command(std::span<const std::string> words, Environment& environment);

}  // namespace trotter::check
