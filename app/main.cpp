#include <fmt/base.h>

#include "app/version.hpp"

int main() {
  fmt::println("trotter {}", trotter::version());
}
