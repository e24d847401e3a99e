#include "udf/expr/evaluator.hpp"

#include <algorithm>
#include <functional>
#include <vector>

#include "udf/expr/control.hpp"
#include "udf/expr/rewrite.hpp"

namespace trotter {

/// Steps that each fill one register. A branch or a lambda's body is an inner program, which runs on other rows than
/// the outer one, and imports the registers that it needs from there.
class Evaluator::Program {
 public:
  using Register = size_t;

  Program(std::span<const Column> layout, const Scalars& scalars) : scalars_{scalars} {
    for (const Column& column : layout) {
      positions_.emplace_back(column.id, positions_.size());
    }
    std::ranges::sort(positions_);
  }
  Program(Program& outer, std::optional<ColumnId> variable)
      : scalars_{outer.scalars_}, outer_{&outer}, variable_{variable} {
    registers_.resize(variable.has_value());
  }

  void add_results(std::span<const ExprPtr> exprs) {
    for (const ExprPtr& expr : exprs) {
      results_.emplace_back(compile(expr), expr->type);
    }
  }

  /// Runs on all rows of `outer`, which is the input batch or the outer program's registers.
  Batch run(std::span<const Vector> outer, size_t rows, Arena& arena) {
    for (const auto& [from, to] : imports_) {
      registers_[to] = outer[from];
    }
    return run_steps(rows, arena);
  }

  Batch run(std::span<const Vector> outer, Rows rows, Arena& arena) {
    for (const auto& [from, to] : imports_) {
      registers_[to] = take(outer[from], rows, arena);
    }
    return run_steps(rows.size(), arena);
  }

 private:
  using Step = std::move_only_function<Vector(size_t rows, Arena& arena)>;

  Batch run_steps(size_t rows, Arena& arena) {
    for (auto& [result, step] : steps_) {
      registers_[result] = step(rows, arena);
    }
    const auto columns = arena.allocate_span<Vector>(results_.size());
    for (size_t i = 0; i < columns.size(); ++i) {
      columns[i] = registers_[results_[i].first];
      columns[i].type = results_[i].second;
    }
    return {columns, rows};
  }

  Batch run_on_elements(std::span<const Vector> outer, const Vector& compact, Arena& arena) {
    registers_[0] = compact.elements();
    return imports_.empty() ? run_steps(compact.elements().size, arena)
                            : run(outer, element_owners(compact, arena), arena);
  }

  Register new_register() {
    registers_.emplace_back();
    return registers_.size() - 1;
  }

  Register import(size_t from) { return imports_.emplace_back(from, new_register()).second; }

  [[nodiscard]] bool uses_variable(const Expr& expr) const { return variable_ && reads(expr, *variable_); }

  [[nodiscard]] bool has(const ExprPtr& expr) const {
    return known_.contains(expr) || (outer_ && !uses_variable(*expr) && outer_->has(expr));
  }

  /// Whether the outer program should compute `expr`: it has done so already, or it is the same for all elements of a
  /// list. Work is not moved out of the branch that guards it, except a pass over a list, which would be quadratic.
  [[nodiscard]] bool belongs_outside(const ExprPtr& expr) const {
    if (outer_ == nullptr || uses_variable(*expr) || expr->kind == ExprKind::constant ||
        expr->kind == ExprKind::scalar) {
      return false;
    }
    return expr->kind == ExprKind::column || outer_->has(expr) ||
           (expr->deterministic && (variable_ || (expr->is_lambda() && outer_->belongs_outside(expr))));
  }

  Register compile(const ExprPtr& expr) {
    if (const auto found = known_.find(expr); found != known_.end()) {
      return found->second;
    }
    Register result = 0;
    if (belongs_outside(expr)) {
      result = import(outer_->compile(expr));
    } else if (expr->kind != ExprKind::column) {
      Step step = make_step(expr);
      result = steps_.emplace_back(new_register(), std::move(step)).first;
    } else if (outer_ == nullptr) {
      const auto column = std::ranges::lower_bound(positions_, std::pair{expr->column, 0UZ});
      if (column == positions_.end() || column->first != expr->column) {
        internal_error(fmt::format("the column {} is not at hand", to_string(expr)));
      }
      result = import(column->second);
    }
    return known_[expr] = result;
  }

  std::unique_ptr<Program> compile_inner(std::span<const ExprPtr> exprs, std::optional<ColumnId> variable = {}) {
    auto inner = std::make_unique<Program>(*this, variable);
    inner->add_results(exprs);
    return inner;
  }

  Step make_step(const ExprPtr& expr) {
    switch (expr->kind) {
      case ExprKind::constant: return repeat_step({expr->value, std::nullopt});
      case ExprKind::scalar: return repeat_step(scalars_.at(expr->column));
      case ExprKind::call: return call_step(expr);
      case ExprKind::logical_and:
      case ExprKind::logical_or: return logic_step(*expr);
      case ExprKind::choose: return choose_step(*expr);
      default: return lambda_step(expr);
    }
  }

  /// Constants are written out once and reused, so no kernel needs a second path for them.
  static Step repeat_step(ScalarValue scalar) {
    return [scalar = std::move(scalar), storage = std::unique_ptr<Arena>{}, repeated = Vector{}](size_t rows,
                                                                                                 Arena& arena) mutable {
      if (scalar.fault && rows > 0) {
        throw Error{*scalar.fault};
      }
      if (!storage || repeated.size < rows) {
        storage = std::make_unique<Arena>(arena.budget());
        repeated = scalar.value.repeat(rows + rows / 4, *storage);
      }
      return slice(repeated, 0, rows, arena);
    };
  }

  Step call_step(const ExprPtr& expr) {
    std::vector<Register> sources;
    for (const ExprPtr& arg : expr->args) {
      sources.push_back(compile(arg));
    }
    return [this, expr, sources, kernel = expr->function->bound.kernel](size_t rows, Arena& arena) {
      if (rows == 0) {
        return null_vector(expr->type, 0, arena);
      }
      const auto arguments = arena.allocate_span<Vector>(sources.size());
      for (size_t i = 0; i < sources.size(); ++i) {
        arguments[i] = registers_[sources[i]];
        arguments[i].type = expr->args[i]->type;
      }
      return located(expr->span, [&] { return kernel({arguments, rows}, arena); });
    };
  }

  Step logic_step(const Expr& expr) {
    const bool decisive = expr.kind == ExprKind::logical_or;
    const Register left = compile(expr.args[0]);
    if (expr.args[1]->cheap) {
      return [this, decisive, left, right = compile(expr.args[1])](size_t, Arena& arena) {
        return combine_logic(decisive, registers_[left], registers_[right], arena);
      };
    }
    return [this, decisive, left, inner = compile_inner({&expr.args[1], 1})](size_t rows, Arena& arena) {
      const Rows open = undecided_rows(decisive, registers_[left], arena);
      const Vector right = inner->run(registers_, open, arena)[0];
      return combine_logic(decisive, registers_[left], interleave({&right, 1}, {&open, 1}, rows, arena), arena);
    };
  }

  Step choose_step(const Expr& expr) {
    const Register condition = compile(expr.args[0]);
    return [this, condition, when_true = compile_inner({&expr.args[1], 1}),
            when_false = compile_inner({&expr.args[2], 1})](size_t rows, Arena& arena) {
      const Rows sides[] = {true_rows(registers_[condition], arena), false_rows(registers_[condition], arena)};
      if (sides[0].size() == rows || sides[1].size() == rows) {
        return (sides[0].empty() ? when_false : when_true)->run(registers_, rows, arena)[0];
      }
      const Vector parts[] = {when_true->run(registers_, sides[0], arena)[0],
                              when_false->run(registers_, sides[1], arena)[0]};
      return interleave(parts, sides, rows, arena);
    };
  }

  Step lambda_step(const ExprPtr& expr) {
    const Register list = compile(expr->args[0]);
    return
        [this, expr, list, body = compile_inner(std::span{expr->args}.subspan(1), expr->column)](size_t, Arena& arena) {
          const Vector compact = compact_ranges(registers_[list], arena);
          const Batch values = body->run_on_elements(registers_, compact, arena);
          return located(expr->span, [&] { return apply_lambda(*expr, compact, values, arena); });
        };
  }

  // Used only while compiling.
  std::vector<std::pair<ColumnId, size_t>> positions_;
  const Scalars& scalars_;
  Program* outer_ = nullptr;
  ExprMap<Register> known_;

  /// A lambda's variable, which is register 0.
  std::optional<ColumnId> variable_;
  std::vector<std::pair<size_t, Register>> imports_;
  std::vector<std::pair<Register, Step>> steps_;
  std::vector<std::pair<Register, Type>> results_;
  std::vector<Vector> registers_;
};

Evaluator::Evaluator(std::span<const ExprPtr> exprs, std::span<const Column> layout, const Scalars& scalars)
    : program_{std::make_unique<Program>(layout, scalars)} {
  program_->add_results(exprs);
}

Evaluator::Evaluator(Evaluator&&) noexcept = default;
Evaluator::~Evaluator() = default;

Batch Evaluator::evaluate(const Batch& input, Arena& arena) {
  return program_->run(input.columns, input.rows, arena);
}

Batch Evaluator::evaluate(const Batch& input, Rows rows, Arena& arena) {
  return program_->run(input.columns, rows, arena);
}

Value evaluate_constant(const ExprPtr& expr, const Scalars& scalars) {
  Arena arena;
  Evaluator evaluator{{&expr, 1}, {}, scalars};
  return {evaluator.evaluate({.rows = 1}, arena)[0], 0};
}

}  // namespace trotter
