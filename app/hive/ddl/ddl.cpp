#include "app/hive/ddl/statements.hpp"

namespace trotter::hive {

void run_ddl(const ast::Ddl& statement, const DdlContext& context) {
  std::visit([&](const auto& each) { ddl::run(each, context); }, statement);
}

}  // namespace trotter::hive
