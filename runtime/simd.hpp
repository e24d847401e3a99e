#pragma once

namespace trotter {

/// If `TROTTER_SIMD` is `sse4` or `avx2`, keeps trotter's own code from wider instructions, so that a benchmark can
/// show what an older processor gets. Throws Error for any other value.
void limit_instruction_sets();

}  // namespace trotter
