#include <algorithm>
#include <tuple>

#include "app/check/scripts.hpp"
#include "app/grunt.hpp"
#include "lang/pig/binder/binder.hpp"
#include "lang/pig/preprocess/macros.hpp"
#include "storage/fs/paths.hpp"
#include "storage/trash/refusals.hpp"

namespace trotter::check {
namespace {

namespace ast = pig::ast;
using Stage = Step::Stage;
using Aliases = std::vector<std::string>;

std::string text_of(const TokenList& list) {
  std::string text;
  for (const Token& token : list.tokens) {
    text.append(token.written).push_back(' ');
  }
  return text;
}

/// The aliases that a statement seems to define, though it cannot be parsed or expanded.
Aliases aliases_in(const TokenList& list) {
  Aliases aliases;
  bool is_leading = true;
  for (size_t i = 0; i + 1 < list.tokens.size(); ++i) {
    const Token& next = list.tokens[i + 1];
    if (is_word(list.tokens[i]) &&
        (is_any_of(next, {"IF", "OTHERWISE"}) || (is_leading && is_any_of(next, {"=", ","})))) {
      aliases.push_back(list.tokens[i].text);
    }
    is_leading = is_leading && (i % 2 == 1 || next.key == ",");
  }
  return aliases;
}

Aliases aliases_in(const ast::Statement& statement) {
  Aliases aliases;
  if (const auto* assign = std::get_if<ast::Assign>(&statement.value); assign && !assign->alias.text.empty()) {
    aliases.push_back(assign->alias.text);
  } else if (const auto* split = std::get_if<ast::Split>(&statement.value)) {
    for (const ast::SplitBranch& branch : split->branches) {
      aliases.push_back(branch.alias.text);
    }
    if (split->otherwise) {
      aliases.push_back(split->otherwise->text);
    }
  }
  return aliases;
}

/// Whether it has a `GENERATE $fields`, whose names cannot be known.
bool generates_a_guess(const ast::Statement& statement) {
  const auto* assign = std::get_if<ast::Assign>(&statement.value);
  const auto* foreach = assign ? std::get_if<ast::Foreach>(&assign->value.value) : nullptr;
  return foreach && std::ranges::any_of(foreach->items, [](const ast::GenerateItem& item) {
           return item.expr.text == guess && (!item.schema || item.expr.type != Kind::string);
         });
}

/// Whether its files hold their schema, or have it beside them.
bool keeps_schema(const FormatUse& format) {
  constexpr std::string_view formats[] = {"Avro", "Orc", "Parquet", "BinStorage", "JsonStorage"};
  return std::ranges::any_of(formats, [&](std::string_view name) { return format.name.contains(name); }) ||
         std::ranges::any_of(format.options, [](const std::string& option) { return option.contains("-schema"); });
}

class PigScript {
 public:
  explicit PigScript(Rehearsal& rehearsal) : rehearsal_{rehearsal}, macros_{environment_}, binder_{environment_} {}

  void check(std::span<const MappedText> texts, pig::Parameters parameters) {
    pig::ParsedScript script;
    script.on_error = [&](const Error& error, const TokenList& list) {
      const Token& first = list.tokens[0];
      rehearsal_.report(error.diagnostic(), {.span = first.span, .text = text_of(list), .stage = Stage::parsing});
      // Parsing leaves no IMPORT among the items, so one can mark the statement's place.
      script.items.push_back({pig::Import{}, &list});
    };
    for (const MappedText& text : texts) {
      rehearsal_.attempt({.stage = Stage::parsing},
                         [&] { macros_.parse(parameters.substitute(text), parameters, script); });
    }
    apply_settings(script);
    for (pig::ParsedScript::Item& item : script.items) {
      check_item(std::move(item), parameters);
    }
  }

 private:
  /// A batch sees every SET in it.
  void apply_settings(const pig::ParsedScript& script) {
    for (const auto& [parsed, tokens] : script.items) {
      const auto* statement = std::get_if<ast::Statement>(&parsed);
      if (const auto* command = statement ? std::get_if<ast::Command>(&statement->value) : nullptr) {
        apply_setting(*command);
      }
    }
  }

  void apply_setting(const ast::Command& command) {
    if (command.name.text == "set" && command.arguments.size() == 2) {
      grunt::set(command, environment_.settings);
    }
  }

  void check_item(pig::ParsedScript::Item item, const pig::Parameters& parameters) {
    const TokenList& list = *item.tokens;
    pig::Expansion expansion;
    const auto expand = [&] {
      pig::ParsedScript single{.items = {item}};
      expansion = macros_.expand(single, parameters);
    };
    if (std::holds_alternative<pig::Import>(item.statement) ||
        rehearsal_.attempt({.span = list.tokens[0].span, .text = text_of(list), .stage = Stage::parsing}, expand) !=
            Outcome::done) {
      rehearsal_.has_lost_names |= is_any_of(list.tokens[0], {"IMPORT", "DEFINE"});
      forget(aliases_in(list));
    }
    for (const ast::Statement& statement : expansion.statements) {
      const Step step{.span = statement.span, .text = expansion.text};
      if (const auto* command = std::get_if<ast::Command>(&statement.value)) {
        check_command(*command, parameters, step);
      } else if (!check_statement(statement, step) || generates_a_guess(statement)) {
        forget(aliases_in(statement));
      }
    }
  }

  /// Gives whether the schemas of the relations that it defines are known.
  bool check_statement(const ast::Statement& statement, const Step& step) {
    if (const auto* code = std::get_if<ast::Register>(&statement.value)) {
      const bool is_read =
          rehearsal_.attempt(step.at(Stage::finding), [&] { binder_.bind(statement); }) == Outcome::done;
      (is_read ? scripted_ : unread_).push_back(*code);
      return true;
    }
    if (!check_functions(statement, step)) {
      return false;
    }
    size_t first_node = 0;
    const auto bind_it = [&] {
      first_node = binder_.plan().size();
      bind(statement);
    };
    if (rehearsal_.attempt(step, bind_it) != Outcome::done) {
      return false;
    }
    rehearsal_.attempt(step, [&] { rehearsal_.check_ends(binder_.plan(), first_node); });
    for (const std::string& alias : aliases_in(statement)) {
      rehearsal_.undefined_aliases.erase(alias);
    }
    return !awaits_schema(first_node);
  }

  bool check_functions(const ast::Statement& statement, const Step& step) {
    std::vector<Diagnostic> missing = binder_.unresolved_functions(statement);
    for (Diagnostic& diagnostic : missing) {
      const std::string name = classify(diagnostic, Language::pig).name;
      const auto may_define = [&](const ast::Register& code) {
        const std::string& name_space = code.name_space.text;
        return name_space.empty() ? !name.contains('.') : name.starts_with(name_space + '.');
      };
      for (const ast::Register& code : scripted_) {
        if (!code.language.text.empty() && code.language.text != "lua" && may_define(code)) {
          diagnostic.hint = fmt::format("{} does not run; a Lua file can stand in for it", quote(code.path.text));
        }
      }
      if (std::ranges::none_of(unread_, may_define)) {
        rehearsal_.report(diagnostic, step);
      }
    }
    return missing.empty();
  }

  void bind(const ast::Statement& statement) {
    if (const auto* dump = std::get_if<ast::Dump>(&statement.value)) {
      end_batch();
      std::ignore = binder_.dump(dump->input);
    } else if (const auto* describe = std::get_if<ast::Describe>(&statement.value)) {
      std::ignore = binder_.describe(*describe);
    } else {
      if (binder_.loads_pending_store(statement)) {
        end_batch();
      }
      binder_.bind(statement);
    }
  }

  /// Whether one of these nodes loads files that will say their own schema, and are not there yet.
  bool awaits_schema(size_t first_node) {
    const auto is_described = [&](const std::string& location) { return rehearsal_.is_described(location); };
    bool awaits = false;
    for (size_t node = first_node; node < binder_.plan().size(); ++node) {
      const auto id = static_cast<plan::NodeId>(node);
      if (const auto* output = binder_.plan().get_if<plan::Output>(id); output && keeps_schema(output->format)) {
        stores_schemas_ = true;
        rehearsal_.note_described(output->store.folder);
      } else if (const auto* scan = binder_.plan().get_if<plan::Scan>(id)) {
        const bool has_schema = scan->fields.size() != 1 || scan->fields[0].position != ScanField::whole_row;
        awaits |=
            !has_schema &&
            (stores_schemas_ || keeps_schema(scan->format) || std::ranges::any_of(scan->locations, is_described)) &&
            existing_inputs(scan->locations, environment_).empty();
      }
    }
    return awaits;
  }

  void check_command(const ast::Command& command, const pig::Parameters& parameters, const Step& step) {
    const std::string& name = command.name.text;
    if (rehearsal_.attempt(step.at(Stage::parsing), [&] { grunt::check(command); }) != Outcome::done) {
      return;
    }
    if (name == "set") {
      apply_setting(command);
    } else if (name == "run" || name == "exec" || name == "explain" || name == "illustrate") {
      check_nested(name, grunt::read_script_options(command), parameters, step);
    } else if (name == "sql") {
      end_batch();
      const MappedText statement = grunt::sql_text(command);
      check_hive({&statement, 1}, variables_, rehearsal_);
    } else {
      end_batch();
      rehearsal_.after_command = true;
      if (name == "rm" || name == "rmf") {
        rehearsal_.attempt(step, [&] { check_removals(command.arguments); });
      }
    }
  }

  void check_removals(std::span<const ast::Name> paths) const {
    for (const ast::Name& written : paths) {
      if (const std::string path = resolve_path(written.text, environment_); environment_.files->status(path)) {
        check_removable(path, "delete", environment_);
      }
    }
  }

  void check_nested(std::string_view command, const grunt::ScriptOptions& options, const pig::Parameters& inherited,
                    const Step& step) {
    if (command == "exec" || (command == "run" && !options.script)) {
      end_batch();
    }
    if (options.script) {
      pig::Parameters parameters = inherited;
      rehearsal_.attempt(step.at(Stage::finding),
                         [&] { parameters = grunt::load_parameters(inherited, options.parameters, environment_); });
      rehearsal_.include(options.script->text, step, [&](const MappedText& script) {
        command == "run" ? check({&script, 1}, parameters) : check_pig({&script, 1}, parameters, rehearsal_);
      });
    } else if (options.alias) {
      rehearsal_.attempt(step, [&] { std::ignore = binder_.dump({.alias = *options.alias}); });
    }
  }

  void end_batch() {
    rehearsal_.attempt({}, [&] { std::ignore = binder_.take_outputs(); });
  }

  void forget(const Aliases& aliases) {
    for (const std::string& alias : aliases) {
      binder_.forget(alias);
      rehearsal_.undefined_aliases.insert(alias);
    }
  }

  Rehearsal& rehearsal_;
  Environment& environment_ = rehearsal_.environment;
  pig::Macros macros_;
  pig::Binder binder_;
  /// For the `sql` command.
  hive::Variables variables_;
  /// The REGISTERs that worked, and those of Lua files that did not.
  std::vector<ast::Register> scripted_;
  std::vector<ast::Register> unread_;
  bool stores_schemas_ = false;
};

}  // namespace

void check_pig(std::span<const MappedText> texts, pig::Parameters parameters, Rehearsal& rehearsal) {
  PigScript{rehearsal}.check(texts, std::move(parameters));
}

}  // namespace trotter::check
