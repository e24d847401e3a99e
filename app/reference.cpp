#include "app/reference.hpp"

#include <algorithm>
#include <map>

#include "app/exit_code.hpp"
#include "runtime/text/script_text.hpp"
#include "storage/format/format.hpp"
#include "storage/fs/console.hpp"
#include "udf/hive/window/operations.hpp"
#include "udf/registry.hpp"

namespace trotter {
namespace {

/// Text for a table's cell, which a bar or a line break would end.
std::string cell(std::string_view text) {
  std::string escaped;
  for (const char byte : text) {
    escaped += byte == '|' ? "\\|" : byte == '\n' ? "\\n" : byte == '\t' ? "\\t" : std::string{byte};
  }
  return escaped;
}

std::string code(std::string_view text) {
  return text.contains('`') ? fmt::format("`` {} ``", cell(text)) : fmt::format("`{}`", cell(text));
}

/// The part of a class name before its last dot, and the rest.
std::pair<std::string_view, std::string_view> split_name(std::string_view name) {
  const size_t start = name.rfind('.') + 1;
  return {name.substr(0, start - (start > 0)), name.substr(start)};
}

std::string other_names(std::span<const std::string_view> aliases, std::string_view package) {
  std::string names;
  for (const std::string_view alias : aliases) {
    const auto [alias_package, name] = split_name(alias);
    names += (names.empty() ? " Also " : ", ") + code(alias_package == package ? name : alias);
  }
  return names.empty() ? names : names + ".";
}

/// A call, after the DEFINE that it needs. `mark` is applied to each.
std::string example_of(
    const FunctionInfo& info, std::string_view name,
    std::string (*mark)(std::string_view) = [](std::string_view text) { return std::string{text}; }) {
  const bool is_window = info.example_options == hive::ops::over;
  const std::string defined = info.example_options.empty() || is_window
                                  ? ""
                                  : mark(fmt::format("DEFINE {0} {0}({1})", name, info.example_options)) + "; ";
  return defined + mark(fmt::format("{}({}){}", name, info.example, is_window ? " OVER ()" : ""));
}

std::string_view result_of(const FunctionInfo& info) {
  return info.gives == "*" ? "varies" : info.gives.empty() ? "nothing" : info.gives;
}

std::string function_row(const FunctionInfo& info, std::string_view package, std::string_view name) {
  const std::string_view result = result_of(info);
  return fmt::format("| {} | {}{} | {} | {} |\n", code(fmt::format("{}({})", name, info.usage)), cell(info.summary),
                     other_names(info.aliases, package), example_of(info, name, code),
                     result == info.gives ? code(result) : std::string{result});
}

std::string function_tables(const FunctionRegistry& registry) {
  std::map<std::string_view, std::map<std::string_view, std::string>> packages;
  for (const FunctionEntry& entry : registry.entries()) {
    if (!entry.info.summary.empty()) {
      const auto [package, name] = split_name(entry.info.hive.empty() ? entry.info.pig : entry.info.hive);
      packages[package][name] = function_row(entry.info, package, name);
    }
  }
  std::string text;
  for (const auto& [package, rows] : packages) {
    text += fmt::format("\n## {}\n\n| Function | What it gives | Example | Result |\n| --- | --- | --- | --- |\n",
                        package.empty() ? "Built-in functions" : package);
    for (const auto& [name, row] : rows) {
      text += row;
    }
  }
  return text;
}

std::string format_table() {
  std::string text = "\n## Loaders and storers\n\n| Name | For | What it does |\n| --- | --- | --- |\n";
  for (const FormatEntry& format : formats()) {
    if (!format.summary.empty()) {
      const std::string_view package = split_name(format.names[0]).first;
      text += fmt::format("| {} | {} | {}{}{} |\n", code(format.usage),
                          !format.make_storer  ? "LOAD"
                          : format.make_loader ? "LOAD, STORE"
                                               : "STORE",
                          cell(format.summary), package.empty() ? "" : fmt::format(" In {}.", code(package)),
                          other_names(std::span{format.names}.subspan(1), package));
    }
  }
  return text;
}

/// Each name, with and without its package, and the help on all that have it.
class HelpIndex {
 public:
  explicit HelpIndex(const FunctionRegistry& registry) {
    for (const FunctionEntry& entry : registry.entries()) {
      const FunctionInfo& info = entry.info;
      if (info.summary.empty()) {
        continue;
      }
      std::vector<std::string_view> names = info.aliases;
      names.push_back(info.hive.empty() ? info.pig : info.hive);
      add(names, fmt::format("{}({})\n  {}\n  Example: {}\n  Gives:   {}\n", names.back(), info.usage, info.summary,
                             example_of(info, split_name(names.back()).second), result_of(info)));
    }
  }

  void add(std::span<const std::string_view> names, const std::string& help) {
    for (const std::string_view name : names) {
      names_.emplace_back(split_name(name).second);
      for (const std::string_view key : {name, split_name(name).second}) {
        std::string& text = texts_[script_text::to_lower(key)];
        text += text.contains(help) ? "" : help;
      }
    }
  }

  [[nodiscard]] std::string find(std::string_view name) const {
    const auto found = texts_.find(script_text::to_lower(name));
    if (found == texts_.end()) {
      throw Error{Diagnostic{.message = fmt::format("there is no built-in function {}", quote(name)),
                             .hint = suggest_spelling(name, names_)}};
    }
    return found->second;
  }

 private:
  std::vector<std::string> names_;
  std::map<std::string, std::string> texts_;
};

}  // namespace

std::string explain_pig_function(std::string_view name) {
  HelpIndex index{FunctionRegistry::builtin()};
  for (const FormatEntry& format : formats()) {
    if (!format.summary.empty()) {
      index.add(format.names, fmt::format("{}\n  {}\n", format.usage, format.summary));
    }
  }
  return index.find(name);
}

std::string explain_hive_function(std::string_view name) {
  return HelpIndex{FunctionRegistry::hive()}.find(name);
}

std::vector<std::string> pig_function_names() {
  std::vector<std::string> names;
  for (const FunctionEntry& entry : FunctionRegistry::builtin().entries()) {
    if (!entry.info.summary.empty() && !entry.info.pig.contains('.')) {
      names.emplace_back(entry.info.pig);
    }
  }
  return names;
}

std::vector<std::string> pig_format_names() {
  std::vector<std::string> names;
  for (const FormatEntry& format : formats()) {
    if (!format.summary.empty() && !format.names[0].contains('.')) {
      names.emplace_back(format.names[0]);
    }
  }
  return names;
}

int run_functions_command(std::span<const std::string> words) {
  const std::string_view language = words.empty() ? std::string_view{"pig"} : words[0];
  if (language == "--help" || language == "-help") {
    write_output("Usage: trotter functions [pig | hive]    print the function reference, as Markdown\n");
    return 0;
  }
  if (words.size() > 1 || (language != "pig" && language != "hive")) {
    throw Failure{ExitCode::illegal_arguments, {.message = "trotter functions takes pig or hive"}};
  }
  const bool pig = language == "pig";
  write_output(
      fmt::format("# {} functions\n\n`trotter functions {}` prints this page, and the tests run every example.\n{}{}",
                  pig ? "Pig Latin" : "HiveQL", language, pig ? format_table() : "",
                  function_tables(pig ? FunctionRegistry::builtin() : FunctionRegistry::hive())));
  return 0;
}

}  // namespace trotter
