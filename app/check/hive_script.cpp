#include <algorithm>
#include <utility>

#include "app/check/hive_names.hpp"
#include "app/check/scripts.hpp"
#include "app/hive/commands.hpp"
#include "app/hive/ddl/ddl.hpp"
#include "app/hive/ddl/definitions.hpp"
#include "app/hive/statements.hpp"
#include "lang/hive/syntax/parser.hpp"
#include "lang/plan/overloaded.hpp"
#include "runtime/text/script_text.hpp"
#include "storage/catalog/encoding.hpp"
#include "udf/registry.hpp"

namespace trotter::check {
namespace {

namespace ast = hive::ast;
namespace ddl = hive::ddl;
using hive::Command;
using Stage = Step::Stage;
using What = Entry::What;

bool is_name_byte(char byte) {
  return script_text::is_letter(byte) || script_text::is_digit(byte) || byte == '_';
}

/// Whether what stands between these texts is a name, or a part of one, and not a value.
bool is_in_name(std::string_view before, std::string_view after) {
  constexpr std::string_view leading_words[] = {"use",    "from",     "join",   "table",    "into", "view",
                                                "exists", "database", "schema", "describe", "as"};
  const auto joins = [](char byte) { return is_name_byte(byte) || byte == '.' || byte == '`'; };
  if ((!before.empty() && joins(before.back())) || (!after.empty() && joins(after.front()))) {
    return true;
  }
  before = script_text::trim_blanks(before);
  return std::ranges::contains(leading_words,
                               script_text::to_lower(before.substr(before.find_last_of(script_text::blanks) + 1)));
}

/// Replaces the variables that substitution has left. One in a name gives the same name in every script.
MappedText with_guesses(const MappedText& statement, std::set<std::string>& unset) {
  MappedText result;
  const std::string_view whole = statement.text();
  std::string_view rest = whole;
  for (std::string_view found; !(found = hive::find_reference(rest)).empty(); rest = {found.end(), rest.end()}) {
    const std::string_view name = found.substr(2, found.size() - 3);
    std::string own{name.substr(name.rfind(':') + 1)};
    unset.emplace(name.starts_with("hivevar:") ? own : name);
    std::erase_if(own, std::not_fn(is_name_byte));
    const bool in_name = is_in_name({whole.begin(), found.begin()}, {found.end(), whole.end()});
    result.append_copy(statement, {rest.begin(), found.begin()});
    result.append_replacement(in_name ? fmt::format("{}_{}", own, guess) : std::string{guess}, statement.span(found));
  }
  result.append_copy(statement, rest);
  return result;
}

/// Throws the Error that any call of this function gives, if trotter lacks it.
void require_function(const ast::Expr& call, const Environment& environment) {
  const ast::Expr bare{.kind = ast::ExprKind::call, .span = call.span, .text = call.text};
  try {
    hive::query_schema({.body = ast::Select{.items = {{.expr = bare}}}, .span = call.span}, environment);
  } catch (const Error& error) {
    if (!classify(error.diagnostic(), Language::hive).name.empty()) {
      throw;
    }
  }
}

/// The table or view that a statement creates for other scripts, or null.
const ast::TableName* created_table(const ast::Ddl& statement) {
  using Name = const ast::TableName*;
  return std::visit(
      Overloaded{[](const ast::CreateTable& create) -> Name { return &create.table; },
                 [](const ast::CreateView& create) -> Name { return &create.view; },
                 [](const ast::Import& import) -> Name { return import.table ? &*import.table : nullptr; },
                 [](const auto&) -> Name { return nullptr; }},
      statement);
}

template <class... Kinds>
bool holds_any(const ast::Ddl& statement) {
  return (std::holds_alternative<Kinds>(statement) || ...);
}

class HiveScript {
 public:
  HiveScript(hive::Variables& variables, Rehearsal& rehearsal) : variables_{variables}, rehearsal_{rehearsal} {}

  void check(const MappedText& script, bool is_last) {
    const std::vector<MappedText> statements = hive::split_script(script);
    for (auto statement = statements.begin(); statement != statements.end() && !has_quit_; ++statement) {
      // The exit code is that of the last statement, even if errors are ignored.
      rehearsal_.ignores_errors =
          hive::ignores_errors(environment_.settings) && (!is_last || statement + 1 != statements.end());
      check_statement(*statement);
    }
    rehearsal_.ignores_errors = false;
  }

 private:
  void check_statement(const MappedText& written) {
    Step step{.language = Language::hive, .span = written.span(script_text::trim_blanks(written.text()))};
    MappedText text = written;
    const auto substitute = [&] {
      text = variables_.substitute(written, hive::with_defaults(environment_));
      // What SET leaves as it is written may have a value by the time that it is used.
      if (hive::read_command(text.text()).command != Command::set) {
        text = with_guesses(text, rehearsal_.verdict.unset);
      }
    };
    if (written.text().contains("${") && rehearsal_.attempt(step, substitute) != Outcome::done) {
      return;
    }
    step.text = text.text();
    ast::Statement statement;
    if (const hive::CommandText command = hive::read_command(step.text); command.command != Command::none) {
      check_command(command, step);
    } else if (script_text::skip_blanks(step.text).empty()) {
      return;
    } else if (const Outcome parsed =
                   rehearsal_.attempt(step.at(Stage::parsing), [&] { statement = hive::parse_statement(text); });
               parsed == Outcome::done) {
      check_parsed(statement, step);
    } else {
      note_unparsed(step.text, parsed);
    }
  }

  void check_command(hive::CommandText command, const Step& step) {
    const std::string_view rest = command.rest;
    Settings& settings = environment_.settings;
    if (command.command == Command::set) {
      rehearsal_.attempt(step, [&] { hive::assign(rest, variables_, settings); });
    } else if (command.command == Command::reset) {
      hive::reset(rest, initial_settings_, settings);
    } else if (command.command == Command::add || command.command == Command::remove) {
      rehearsal_.attempt(step.at(Stage::finding), [&] { hive::manage_resources(command.command, rest, environment_); });
    } else if (command.command == Command::source) {
      rehearsal_.include(std::string{rest}, step, [&](const MappedText& script) { check(script, false); });
    }
    rehearsal_.after_command |= command.command == Command::dfs || command.command == Command::shell;
    has_quit_ |= command.command == Command::quit;
  }

  /// Finds the name in a CREATE TABLE or VIEW that has a mistake, so that its uses are not reported as well.
  void note_unparsed(std::string_view text, Outcome outcome) {
    constexpr std::string_view other_words[] = {"create", "temporary", "external", "or",  "replace", "materialized",
                                                "table",  "view",      "if",       "not", "exists"};
    std::string word;
    for (bool is_first = true; is_first || std::ranges::contains(other_words, word); is_first = false) {
      text = script_text::skip_blanks(text.substr(word.size()));
      word = script_text::to_lower(text.substr(0, text.find_first_of(" \t\n(")));
      if (is_first && word != "create") {
        return;
      }
    }
    std::erase(word, '`');
    rehearsal_.note_undefined(environment_.warehouse->qualify(word), outcome);
  }

  void check_parsed(const ast::Statement& statement, const Step& step) {
    Outcome outcome = check_names(statement, step);
    if (outcome == Outcome::done) {
      outcome = rehearsal_.attempt(step, [&] { bind(statement); });
    }
    const auto* definition = std::get_if<ast::Ddl>(&statement.value);
    if (const auto* table = definition && outcome != Outcome::done ? created_table(*definition) : nullptr) {
      rehearsal_.note_undefined(ddl::qualify(*table, environment_), outcome);
    } else if (definition && holds_any<ast::Import>(*definition)) {
      // The table's name is in the export.
      rehearsal_.has_lost_names = true;
    }
  }

  /// Binding stops at the first name that is missing, and this finds them all.
  Outcome check_names(const ast::Statement& statement, const Step& step) {
    Outcome worst = Outcome::done;
    const HiveNames names = names_in(statement);
    for (const ast::TableName* table : names.tables) {
      Table found;
      const Outcome outcome = rehearsal_.attempt(step, [&] {
        rehearsal_.borrow({What::table, ddl::qualify(*table, environment_)});
        found = ddl::look_up(*table, environment_);
      });
      const bool may_have_changed = rehearsal_.after_command && found.properties.contains("avro.schema.url");
      worst = std::max(worst, may_have_changed ? Outcome::doubtful : outcome);
    }
    for (const ast::Expr* call : names.calls) {
      if (FunctionRegistry::hive().find(call->text) == nullptr) {
        worst = std::max(worst, rehearsal_.attempt(step, [&] { require_function(*call, environment_); }));
      }
    }
    return worst;
  }

  void bind(const ast::Statement& statement) {
    const std::optional<hive::BoundStatement> bound = hive::bind_statement(statement, environment_);
    if (statement.explain) {
      return;
    }
    if (bound) {
      rehearsal_.check_ends(bound->plan, 0);
    } else if (const auto& definition = std::get<ast::Ddl>(statement.value); !only_look(definition)) {
      change_catalog(definition);
    }
  }

  /// Checks the names in a statement that prints or needs files, and gives whether it was one.
  bool only_look(const ast::Ddl& statement) {
    const auto look_at = [&](const ast::TableName& table) {
      if (!table.name.empty()) {
        ddl::look_up(table, environment_);
      }
      return true;
    };
    const auto look_at_database = [&](const ast::Name& name) {
      if (!name.text.empty()) {
        environment_.warehouse->database(name.text);
      }
      return true;
    };
    return std::visit(
        Overloaded{[&](const ast::Show& show) { return look_at(show.table) && look_at_database(show.database); },
                   // `a.b` may also be a table and its column.
                   [&](const ast::DescribeTable& describe) {
                     return !describe.table.database.empty() || look_at(describe.table);
                   },
                   [&](const ast::DescribeDatabase& describe) { return look_at_database(describe.name); },
                   [&](const ast::DescribeFunction&) { return true; },
                   [&](const ast::Msck& msck) { return look_at(msck.table); },
                   [&](const ast::Analyze& analyze) { return look_at(analyze.table); },
                   [&](const ast::Export& exported) { return look_at(exported.table); },
                   [&](const auto&) { return false; }},
        statement);
  }

  /// Runs DDL on the private catalog.
  void change_catalog(const ast::Ddl& statement) {
    Warehouse& warehouse = *environment_.warehouse;
    const auto run = [&](const hive::BoundStatement& bound) {
      rehearsal_.check_ends(bound.plan, 0);
      if (std::holds_alternative<ast::CreateTable>(statement)) {
        const Table table = decode_table(bound.plan.get_if<plan::Output>(bound.outputs[0])->format.options[1]);
        Commit commit = ddl::begin_change(table, environment_);
        ddl::add_table(table, commit);
        commit.finish();
      }
    };
    const auto work = [&] { hive::run_ddl(statement, {environment_, run, *environment_.cancelled}); };
    warehouse.catalog();
    rehearsal_.changes_catalog = true;
    // A definition may come from a file. The others would only move files, and say that they had.
    holds_any<ast::CreateTable, ast::CreateView, ast::CreateFunction, ast::CreateMacro>(statement)
        ? work()
        : rehearsal_.without_files(work);
    if (const auto* drop = std::get_if<ast::DropTable>(&statement)) {
      rehearsal_.note_dropped({What::table, ddl::qualify(drop->table, environment_)});
    }
  }

  hive::Variables& variables_;
  Rehearsal& rehearsal_;
  Environment& environment_ = rehearsal_.environment;
  Settings initial_settings_ = environment_.settings;
  bool has_quit_ = false;
};

}  // namespace

void check_hive(std::span<const MappedText> texts, hive::Variables& variables, Rehearsal& rehearsal) {
  HiveScript script{variables, rehearsal};
  for (const MappedText& text : texts) {
    script.check(text, &text == &texts.back());
  }
}

}  // namespace trotter::check
