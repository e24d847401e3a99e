#include <string>
#include <vector>

#include "app/program.hpp"
#include "app/signals.hpp"
#include "runtime/threads.hpp"

int main(int argc, char** argv) {
  using namespace trotter;
  grow_main_stack();
  signals::finish(run_program(std::vector<std::string>{argv, argv + argc}, signals::watch()));
}
