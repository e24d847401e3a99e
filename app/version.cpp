#include "app/version.hpp"

namespace trotter {

std::string_view version() {
  return TROTTER_VERSION;
}

std::string version_text() {
  return "trotter " TROTTER_VERSION "\nIt runs the languages of Apache Pig 0.18 and Apache Hive 2.3.9.\n";
}

}  // namespace trotter
