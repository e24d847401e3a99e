#include "lang/pig/binder/walk.hpp"

namespace trotter::pig::binding {
namespace {

class Walk {
 public:
  explicit Walk(const Walker& walker) : walker_{walker} {}

  void operator()(const ast::Load& load) const {
    if (walker_.on_load) {
      walker_.on_load(load);
    }
  }

  void operator()(const ast::Store& store) const {
    (*this)(store.input);
    if (walker_.on_store) {
      walker_.on_store(store);
    }
  }

  void operator()(const ast::Expr& expr) const {
    if (expr.kind == ast::ExprKind::call && walker_.on_call) {
      walker_.on_call(expr);
    }
    (*this)(expr.operands);
  }

  void operator()(const ast::Input& input) const {
    if (input.nested) {
      (*this)(input.nested->value);
    }
  }

  template <class Node>
  void operator()(const std::vector<Node>& nodes) const {
    for (const Node& node : nodes) {
      (*this)(node);
    }
  }

  template <class... Nodes>
  void operator()(const std::variant<Nodes...>& node) const {
    std::visit(*this, node);
  }

  /// The syntax tree uses each of these member names for one purpose throughout.
  template <class Node>
  void operator()(const Node& node) const {
    if constexpr (requires { node.value; }) {
      (*this)(node.value);
    }
    if constexpr (requires { node.input; }) {
      (*this)(node.input);
    }
    if constexpr (requires { node.inputs; }) {
      (*this)(node.inputs);
    }
    if constexpr (requires { node.keys; }) {
      (*this)(node.keys);
    }
    if constexpr (requires { node.branches; }) {
      (*this)(node.branches);
    }
    if constexpr (requires { node.condition; }) {
      (*this)(node.condition);
    }
    if constexpr (requires { node.count; }) {
      (*this)(node.count);
    }
    if constexpr (requires { node.fraction; }) {
      (*this)(node.fraction);
    }
    if constexpr (requires { node.commands; }) {
      (*this)(node.commands);
    }
    if constexpr (requires { node.items; }) {
      (*this)(node.items);
    }
    if constexpr (requires { node.expr; }) {
      (*this)(node.expr);
    }
  }

 private:
  const Walker& walker_;
};

}  // namespace

void walk(const ast::Statement& statement, const Walker& walker) {
  Walk{walker}(statement.value);
}

}  // namespace trotter::pig::binding
