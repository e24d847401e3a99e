#include <string>
#include <vector>

#include "app/program.hpp"
#include "app/signals.hpp"

int main(int argc, char** argv) {
  using namespace trotter;
  signals::finish(run_program(std::vector<std::string>{argv, argv + argc}, signals::watch()));
}
