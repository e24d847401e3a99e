#pragma once

#include <span>

#include "app/check/rehearsal.hpp"
#include "lang/hive/syntax/variables.hpp"
#include "lang/pig/preprocess/parameters.hpp"

// These go through `texts` as one script. They parse and bind each statement, and go on after one that fails.

namespace trotter::check {

/// `parameters` must be guessing its values.
void check_pig(std::span<const MappedText> texts, pig::Parameters parameters, Rehearsal& rehearsal);

void check_hive(std::span<const MappedText> texts, hive::Variables& variables, Rehearsal& rehearsal);

}  // namespace trotter::check
