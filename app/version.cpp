#include "app/version.hpp"

namespace trotter {

std::string_view version() {
  return TROTTER_VERSION;
}

}  // namespace trotter
