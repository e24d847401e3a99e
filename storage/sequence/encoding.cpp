#include "storage/sequence/encoding.hpp"

#include "runtime/error.hpp"

namespace trotter::sequence {

void reject(std::string_view cause, const char* ran_out_at) {
  throw Malformed{std::string{cause}, ran_out_at};
}

int32_t checked_size(size_t size) {
  if (size > INT32_MAX) {
    fail("a record of {} bytes is too large for Hadoop's file formats", size);
  }
  return static_cast<int32_t>(size);
}

}  // namespace trotter::sequence
