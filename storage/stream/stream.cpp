#include "runtime/error.hpp"
#include "storage/format/format.hpp"

namespace trotter {

StreamEnds make_stream(const StreamCommand&, bool, std::vector<ScanField>, Execution&) {
  fail("STREAM is not supported");
}

}  // namespace trotter
