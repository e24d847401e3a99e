#include "runtime/simd.hpp"

#include <hwy/targets.h>

#include <cstdlib>
#include <string_view>

#include "runtime/error.hpp"

namespace trotter {

void limit_instruction_sets() {
  const char* given = std::getenv("TROTTER_SIMD");
  const std::string_view widest = given ? given : "";
  if (widest == "sse4" || widest == "avx2") {
    // Better targets have lower bits.
    hwy::DisableTargets((widest == "sse4" ? HWY_SSE4 : HWY_AVX2) - 1);
  } else if (!widest.empty()) {
    fail("TROTTER_SIMD is {}, but must be sse4 or avx2", quote(widest));
  }
}

}  // namespace trotter
