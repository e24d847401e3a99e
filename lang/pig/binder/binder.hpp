#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "lang/pig/syntax/ast.hpp"
#include "lang/plan/plan.hpp"
#include "runtime/environment.hpp"

namespace trotter::pig {

namespace binding {
struct Script;
}

/// Turns Pig statements into a plan, settling Pig's rules for names, types and nulls. It holds one script's aliases
/// and DEFINEs, so `exec` needs a new one. It changes nothing outside itself, and reads files only to find a schema.
/// A statement that throws Error leaves the aliases and the pending outputs as they were.
class Binder {
 public:
  /// `environment` must outlive this object. Each call sees it as it is then.
  explicit Binder(const Environment& environment);
  /// A copy can take the original's place later, to undo statements.
  Binder(const Binder& other);
  Binder(Binder&&) noexcept;
  Binder& operator=(Binder&&) noexcept;
  ~Binder();

  /// Throws one Error that lists every function, loader and storer that `statements` use and trotter lacks.
  void check_functions(std::span<const ast::Statement> statements) const;
  /// The same for the next statement, with a diagnostic for each use.
  [[nodiscard]] std::vector<Diagnostic> unresolved_functions(const ast::Statement& statement) const;

  /// Whether `statement` has a LOAD of what a pending STORE writes. Run the pending outputs before binding it.
  [[nodiscard]] bool loads_pending_store(const ast::Statement& statement) const;

  /// Requires an Assign, Split, Assert, DefineFunction or DefineCommand. STORE and ASSERT add a pending output.
  void bind(const ast::Statement& statement);

  /// Makes it as if there had never been such a relation.
  void forget(const std::string& alias);

  [[nodiscard]] bool has_outputs() const;
  /// The pending Output nodes, in the script's order, which are then no longer pending. Call it just before they run,
  /// as it applies `default_parallel`.
  [[nodiscard]] std::vector<plan::NodeId> take_outputs();

  /// An Output node that prints a relation. It is not pending.
  [[nodiscard]] plan::NodeId dump(const ast::Input& input);
  /// What DESCRIBE prints, without the final newline.
  [[nodiscard]] std::string describe(const ast::Describe& statement);

  /// A relation as ILLUSTRATE shows it.
  struct Step {
    std::string alias;
    plan::NodeId node{};
    plan::RowShape rows;
  };
  /// The relations that lead to an alias, in the script's order, and then its own.
  [[nodiscard]] std::vector<Step> steps_to(const ast::Name& alias) const;

  /// Every node bound so far.
  [[nodiscard]] const plan::Plan& plan() const;
  /// Each alias, and its fields if it has a schema.
  [[nodiscard]] std::map<std::string, std::vector<Field>> relations() const;
  /// The functions, loaders and storers that the script has registered or defined.
  [[nodiscard]] std::vector<std::string> own_functions() const;
  /// Only the nodes that `outputs` need, so that a job does not pay for earlier ones. `outputs` get its ids.
  [[nodiscard]] plan::Plan plan_for(std::vector<plan::NodeId>& outputs);

 private:
  std::unique_ptr<binding::Script> script_;
};

}  // namespace trotter::pig
