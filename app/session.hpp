#pragma once

#include <atomic>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "app/exit_code.hpp"
#include "app/grunt.hpp"
#include "app/hive/session.hpp"
#include "lang/pig/binder/binder.hpp"
#include "lang/pig/preprocess/macros.hpp"

namespace trotter {

/// Runs Pig scripts. Statements gather into a batch, which runs where Pig runs it: at a DUMP, a file or shell command,
/// `sql`, `exec`, a LOAD of what the batch writes, or the script's end. A batch is bound before any of its work starts,
/// and sees every SET in it.
class Session {
 public:
  enum class Mode : uint8_t {
    run,
    /// Binds every statement, but prints nothing and changes no file.
    check,
  };

  /// Both must outlive this object.
  Session(Environment& environment, const std::atomic<bool>& cancelled, Mode mode);

  /// Runs `texts` as one script, once the syntax of all of them is known to be sound. Throws Error for whatever stops
  /// it. An output that fails is reported and counted in the exit code, and the script goes on, as in Pig.
  ExitCode run(std::span<const MappedText> texts, pig::Parameters parameters);

  /// Runs an entry at the prompt, where no STORE waits for a batch. Throws Error at the first statement that fails,
  /// with the aliases as they were before that one. Gives false if the entry quits.
  bool run_typed(const MappedText& entry, pig::Parameters& parameters);

  [[nodiscard]] const pig::Binder& binder() const { return binder_; }
  /// Every Pig Latin statement so far.
  [[nodiscard]] std::span<const pig::ast::Statement> history() const { return history_; }

 private:
  /// `exec` and `explain -script` give their script a session of its own.
  Session(const Session& parent, Mode mode);

  void run_script(std::span<const MappedText> texts, pig::Parameters parameters);
  void run_nested(const grunt::ScriptOptions& options, const pig::Parameters& inherited);
  void run_statements(std::span<const pig::ast::Statement> statements, const pig::Parameters& parameters);
  void run_statement(const pig::ast::Statement& statement, const pig::Parameters& parameters);
  void run_command(const pig::ast::Command& command, const pig::Parameters& parameters);
  void exec(const grunt::ScriptOptions& options, const pig::Parameters& parameters);
  void explain(const grunt::ScriptOptions& options, const pig::Parameters& parameters);
  [[nodiscard]] std::string describe_plan(const grunt::ScriptOptions& options);
  void illustrate(const grunt::ScriptOptions& options, const pig::Parameters& parameters);
  void dump(const pig::ast::Input& input);
  void print_aliases() const;
  void print_history(bool numbered) const;

  void bind_batch();
  void finish_batch();
  void run_outputs();
  void stop_if_cancelled() const;

  Environment& environment_;
  const std::atomic<bool>& cancelled_;
  Mode mode_;
  pig::Macros macros_;
  pig::Binder binder_;
  /// For the `sql` command.
  hive::Session hive_;
  /// Those from `bound_` on are not bound yet.
  std::vector<pig::ast::Statement> history_;
  size_t bound_ = 0;
  /// The plan's outputs before this node have run.
  size_t first_pending_node_ = 0;
  size_t depth_ = 0;
  size_t succeeded_ = 0;
  size_t failed_ = 0;
  bool has_quit_ = false;
};

}  // namespace trotter
