#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "app/check/offers.hpp"
#include "app/check/verdict.hpp"
#include "lang/syntax/mapped_text.hpp"
#include "storage/catalog/warehouse.hpp"
#include "storage/fs/inert_file_system.hpp"

namespace trotter::plan {
class Plan;
}

namespace trotter::check {

/// What stands for a parameter with no value. It reads as a number or as text, and an error that quotes it is no proof.
constexpr std::string_view guess = "1984001";

enum class Outcome : uint8_t {
  done,
  /// It failed, but might not with the data, the parameters or the statements that failed before it.
  doubtful,
  failed,
};

/// The statement in hand, and what is being done with it.
struct Step {
  enum class Stage : uint8_t {
    parsing,
    /// Finding a file that is a part of the program, and not data.
    finding,
    binding,
  };

  Language language = Language::pig;
  Span span;
  /// After parameters were replaced.
  std::string_view text;
  Stage stage = Stage::binding;

  [[nodiscard]] Step at(Stage next) const { return {language, span, text, next}; }
};

/// One script's check, in either language: its private catalog, and the problems so far.
class Rehearsal {
 public:
  /// The environment has `files` for its files, and gets this object's warehouse. All three must outlive it.
  Rehearsal(std::string path, Environment& shared, InertFileSystem& files, Offers& offers);
  Rehearsal(const Rehearsal&) = delete;
  ~Rehearsal();

  /// Runs `work`, and again if it lacked only a mount or what another script creates. Reports what it throws.
  Outcome attempt(const Step& step, const std::function<void()>& work);
  /// Adds a problem, unless the error is doubtful.
  Outcome report(const Diagnostic& diagnostic, const Step& step);

  /// Reads another script, for `run`, `exec` or `source`, and gives it to `check`.
  void include(const std::string& path, const Step& step, const std::function<void(const MappedText&)>& check);
  /// Throws Error if an input or output among these nodes could never work.
  void check_ends(const plan::Plan& plan, size_t first_node);
  /// Runs `work` as if there were no files.
  void without_files(const std::function<void()>& work);

  /// Copies in what another script creates, if the script has not met it yet. Gives whether it did.
  bool borrow(const Entry& entry);
  /// The script has dropped it, so nobody else supplies it.
  void note_dropped(const Entry& entry) { met_.insert(entry); }
  /// The script creates a table, by a statement that could not be bound.
  void note_undefined(const TableName& table, Outcome outcome);
  /// Whether another script stores a schema with the rows of this folder.
  bool is_described(const std::string& folder);
  void note_described(const std::string& folder);
  /// Offers to other scripts what this one has created or altered.
  void publish();

  Environment& environment;
  Verdict verdict;
  /// What was looked for among other scripts' offers, and what was found.
  std::map<Entry, Choice> wanted;
  /// Whether every statement could be bound.
  bool is_complete = true;
  /// Relations that failed, so that their uses are not reported as well.
  std::set<std::string> undefined_aliases;
  /// A file of definitions could not be read, so any name may have been in it.
  bool has_lost_names = false;
  /// A shell or file command has come, which may have made any file.
  bool after_command = false;
  bool changes_catalog = false;
  bool ignores_errors = false;

 private:
  /// Gives whether the work is worth trying again.
  bool mend(const Diagnostic& diagnostic, const Step& step);
  [[nodiscard]] bool is_doubtful(const Problem& problem, const Span& span, const Step& step) const;

  InertFileSystem& files_;
  Offers& offers_;
  Warehouse warehouse_;
  Warehouse* outer_warehouse_;
  std::set<Entry> met_;
  /// As they were borrowed. A database that is only pretended is among them.
  std::map<Entry, CatalogChange> borrowed_;
  std::set<TableName> undefined_tables_;
  std::vector<std::string> including_;
};

}  // namespace trotter::check
