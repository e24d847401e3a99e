#pragma once

// Comes before <hwy/foreach_target.h>, which includes a source file again for each instruction set so that one can be
// picked when the program runs. These sets would gain too little for their build time.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_AVX3_DL | HWY_AVX3_ZEN4 | HWY_AVX3_SPR | HWY_AVX10_2)
