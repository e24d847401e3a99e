#include "app/check/command.hpp"

#include <algorithm>
#include <array>

#include "app/check/output.hpp"
#include "app/check/survey.hpp"
#include "app/flags.hpp"
#include "app/hive/site.hpp"
#include "app/properties.hpp"
#include "lang/syntax/script_file.hpp"
#include "storage/fs/console.hpp"
#include "storage/fs/files.hpp"
#include "udf/lua/user_functions.hpp"

namespace trotter::check {
namespace {

using Value = const std::string&;

struct Options {
  Environment& environment;
  Given given{.variables = hive::system_variables()};
  std::vector<std::string> paths;
  std::optional<std::string> skeleton;
  bool wants_json = false;
  bool wants_help = false;
};

void assign(Options& options, std::string_view prefix, Value assignment) {
  const size_t sign = assignment.find('=');
  if (sign == 0 || sign == std::string::npos) {
    fail("{} is not of the form name=value", quote(assignment));
  }
  options.given.variables.assign(fmt::format("{}{}", prefix, assignment.substr(0, sign)), assignment.substr(sign + 1),
                                 options.environment.settings);
}

constexpr auto flags = std::to_array<Flag<Options>>({
    {"", "json", "", "print a list of {path, runs, problems: [{kind, line, message}]}",
     [](Options& options, Value) { options.wants_json = true; }},
    {"", "skeleton", "FILE", "write a new Lua file, such as port.lua, with a stub for each missing class",
     [](Options& options, Value path) { options.skeleton = path; }},
    {"", "lua", "FILE", "count the Java classes that this Lua file defines as present",
     [](Options& options, Value path) { lua::add_port(options.environment.settings, path); }},
    {"p", "param", "NAME=VALUE", "set a Pig parameter",
     [](Options& options, Value text) { options.given.parameters.assignments.push_back(text); }},
    {"m", "param_file", "FILE", "read Pig parameters from a file",
     [](Options& options, Value path) { options.given.parameters.files.push_back(path); }},
    {"P", "propertyFile", "FILE", "read settings from a file",
     [](Options& options, Value path) { load_properties(path, options.environment); }},
    {"d", "hivevar", "NAME=VALUE", "set a Hive variable",
     [](Options& options, Value text) { assign(options, "hivevar:", text); }},
    {"", "hiveconf", "KEY=VALUE", "set a setting", [](Options& options, Value text) { assign(options, "", text); }},
    {"i", "init", "FILE", "take this HiveQL to come first, in place of .hiverc",
     [](Options& options, Value path) { options.given.startup_scripts.push_back(path); }},
    {"h", "help", "", "print this text", [](Options& options, Value) { options.wants_help = true; }},
});

constexpr std::string_view synopsis = R"(Usage: trotter check [FLAGS] PATH...

Reports which scripts will run, what stops the others, and the missing Java classes by use.
It checks each file that is named, and the .pig, .hql, .q, .sql and .hive files under each folder.
It needs no data or parameters, and runs nothing. The exit code is 1 if any script will not run.

Flags:
  -DKEY=VALUE                 set a setting
)";

Options read_options(std::span<const std::string> words, Environment& environment) {
  Options options{environment};
  while (!(words = take_settings(words, environment.settings)).empty()) {
    const std::string& word = words[0];
    words = words.subspan(1);
    if (word.starts_with('-')) {
      words = flag_named(flags, word, "trotter check --help").read(word, words, options);
    } else {
      options.paths.push_back(word);
    }
  }
  return options;
}

/// Throws Error for what would otherwise be found only after all the work.
void check_options(const Options& options, const Environment& environment) {
  if (options.paths.empty()) {
    throw Error{Diagnostic{.message = "no script or folder is named", .hint = "see trotter check --help"}};
  }
  if (options.skeleton &&
      environment.files->status(locate_script(*options.skeleton, environment), FileSystem::Links::keep)) {
    throw Error{Diagnostic{.message = fmt::format("{} exists, and may hold your work", quote(*options.skeleton)),
                           .hint = "give it with --lua, and name a new file for what is still missing"}};
  }
}

}  // namespace

int run_command(std::span<const std::string> words, Environment& environment) {
  const Options options = failing_as(ExitCode::usage_error, [&] { return read_options(words, environment); });
  if (options.wants_help) {
    write_output(fmt::format("{}{}", synopsis, describe_flags(flags, "--")));
    return 0;
  }
  const std::vector<Verdict> verdicts = failing_as(ExitCode::illegal_arguments, [&] {
    check_options(options, environment);
    return survey(options.paths, options.given, environment);
  });
  write_output(options.wants_json ? as_json(verdicts) : as_text(verdicts));
  if (options.skeleton) {
    write_file(*environment.files, locate_script(*options.skeleton, environment), as_skeleton(verdicts));
    write_notice(fmt::format("wrote {}", *options.skeleton));
  }
  return std::ranges::all_of(verdicts, &Verdict::runs) ? 0 : 1;
}

}  // namespace trotter::check
