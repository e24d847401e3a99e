#pragma once

#include "lang/pig/binder/script.hpp"

// HiveUDF, HiveUDAF and HiveUDTF, through which a Pig script calls Hive's functions.

namespace trotter::pig::binding {

bool is_hive_call(const Library::Use& use);

/// Converts the arguments to Hive's types, and the result back. Throws Error.
ExprPtr bind_hive_call(Script& script, const Library::Use& use, const std::vector<Term>& arguments, const Span& span);

}  // namespace trotter::pig::binding
