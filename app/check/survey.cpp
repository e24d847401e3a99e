#include "app/check/survey.hpp"

#include <algorithm>
#include <utility>

#include "app/check/scripts.hpp"
#include "app/grunt.hpp"
#include "app/hive/site.hpp"
#include "app/properties.hpp"
#include "lang/syntax/lua_files.hpp"
#include "lang/syntax/script_file.hpp"
#include "runtime/text/script_text.hpp"
#include "storage/fs/path_text.hpp"

namespace trotter::check {
namespace {

/// Comes before each Lua file, on its first line. A file must run to give its schemas, but is to change nothing.
constexpr std::string_view lua_restraint =
    "if not io.is_restrained then local open = io.open; io.is_restrained = true; "
    "function io.open(path, mode) return open((mode or 'r'):find '[wa+]' and '/dev/null' or path, mode) end "
    "function io.popen(_, mode) return open('/dev/null', mode) end "
    "function io.output() return io.stderr end "
    "function os.tmpname() return '/dev/null' end "
    "function os.remove() return true end os.rename = os.remove end; ";

struct Script {
  std::string path;
  /// Nothing if its name does not say.
  std::optional<Language> language;
  MappedText text;
  std::optional<Diagnostic> unreadable;
  Verdict verdict;
  /// Those of its Rehearsal, if that was not complete.
  std::map<Entry, Choice> wanted;
};

std::optional<Language> language_of(std::string_view path) {
  constexpr std::string_view hive_endings[] = {".hql", ".q", ".sql", ".hive"};
  const std::string ending = script_text::to_lower(path.substr(std::min(path.rfind('.'), path.size())));
  return ending == ".pig"                              ? std::optional{Language::pig}
         : std::ranges::contains(hive_endings, ending) ? std::optional{Language::hive}
                                                       : std::nullopt;
}

Script read(std::string shown, const Environment& environment) {
  Script script{.path = std::move(shown)};
  script.language = language_of(script.path);
  try {
    script.text = read_script(script.path, environment);
  } catch (const Error& error) {
    script.unreadable = error.diagnostic();
  }
  return script;
}

std::vector<Script> find_scripts(std::span<const std::string> paths, const Environment& environment) {
  std::vector<Script> scripts;
  std::set<std::string> seen;
  for (const std::string& written : paths) {
    const std::string top = locate_script(written, environment);
    const std::optional<FileStatus> status = environment.files->status(top);
    if (!status) {
      fail("{} does not exist", quote(written));
    }
    const std::string stem = written == "." ? "" : written.ends_with('/') ? written : written + '/';
    walk(*environment.files, {top, *status}, [&](const FoundFile& file) {
      const bool is_wanted =
          file.path == top ? !file.status.is_folder() : file.status.kind == FileKind::file && language_of(file.path);
      if (is_wanted && seen.insert(file.path).second) {
        scripts.push_back(
            read(file.path == top ? written : stem + file.path.substr(top.size() + (top != "/")), environment));
      }
      return true;
    });
  }
  if (scripts.empty()) {
    fail("found no script: in a folder, their names end in .pig, .hql, .q, .sql or .hive");
  }
  return scripts;
}

UserFunctions::Files restrained_files(const Environment& environment) {
  UserFunctions::Files files = script_files(environment);
  files.read = [read = std::move(files.read)](std::string_view path) {
    std::optional<std::string> text = read(path);
    if (text && path.ends_with(".lua")) {
      const size_t start = text->starts_with("\xef\xbb\xbf") ? 3 : 0;
      text->replace(0, start, fmt::format("{}{}", lua_restraint, (*text)[start] == '#' ? "--" : ""));
    }
    return text;
  };
  return files;
}

class Survey {
 public:
  Survey(const Given& given, const Environment& real)
      : given_{given}, settings_{real.settings}, files_{*real.files}, environment_{real}, offers_{real} {
    environment_.files = &files_;
    environment_.functions = &functions_;
    start_job_clock(settings_);
    pig_texts_ = grunt::read_bootup(real);
    for (const std::string& path :
         given.startup_scripts.empty() ? hive::find_startup_scripts(real) : given.startup_scripts) {
      hive_texts_.push_back(read_script(path, real));
    }
    // A port that cannot be loaded is a mistake on the command line, and not in each script.
    functions_.find_port("", settings_);
    parameters_.guess_values(std::string{guess}, unset_);
    parameters_ = grunt::load_parameters(parameters_, given.parameters, real);
  }

  void check(Script& script) {
    if (*environment_.cancelled) {
      fail("the check was interrupted");
    }
    if (!script.language) {
      script.language =
          mistakes(script, Language::hive) < mistakes(script, Language::pig) ? Language::hive : Language::pig;
    }
    rehearse(script, *script.language);
  }

  /// Whether another script has since offered something that may let more of this one be bound.
  [[nodiscard]] bool is_stale(const Script& script) const {
    return std::ranges::any_of(script.wanted, [&](const auto& want) {
      return Choice::of(offers_.from_scripts(want.first, script.path)) != want.second;
    });
  }

 private:
  ptrdiff_t mistakes(Script& script, Language language) {
    rehearse(script, language);
    return std::ranges::count(script.verdict.problems, ProblemKind::syntax, &Problem::kind);
  }

  void rehearse(Script& script, Language language) {
    environment_.settings = settings_;
    unset_.clear();
    Rehearsal rehearsal{script.path, environment_, files_, offers_};
    std::vector<MappedText> texts = language == Language::pig ? pig_texts_ : hive_texts_;
    texts.push_back(script.text);
    if (script.unreadable) {
      rehearsal.report(*script.unreadable, {.stage = Step::Stage::finding});
    } else if (language == Language::pig) {
      pig::Parameters parameters = parameters_;
      parameters.set("TROTTER_SCRIPT_FOLDER", files_.other_start);
      check_pig(texts, std::move(parameters), rehearsal);
    } else {
      hive::Variables variables = given_.variables;
      check_hive(texts, variables, rehearsal);
    }
    rehearsal.publish();
    script.verdict = std::move(rehearsal.verdict);
    script.verdict.unset.merge(unset_);
    script.wanted = rehearsal.is_complete ? decltype(script.wanted){} : std::move(rehearsal.wanted);
  }

  const Given& given_;
  Settings settings_;
  InertFileSystem files_;
  Environment environment_;
  UserFunctions functions_{environment_, restrained_files(environment_)};
  Offers offers_;
  std::set<std::string> unset_;
  pig::Parameters parameters_;
  /// What comes before each script.
  std::vector<MappedText> pig_texts_;
  std::vector<MappedText> hive_texts_;
};

}  // namespace

std::vector<Verdict> survey(std::span<const std::string> paths, const Given& given, const Environment& environment) {
  std::vector<Script> scripts = find_scripts(paths, environment);
  Survey survey{given, environment};
  for (Script& script : scripts) {
    survey.check(script);
  }
  // Offers are never withdrawn, and only ever get better, so this ends.
  for (bool again = true; std::exchange(again, false);) {
    for (Script& script : scripts) {
      if (survey.is_stale(script)) {
        survey.check(script);
        again = true;
      }
    }
  }
  std::vector<Verdict> verdicts;
  for (Script& script : scripts) {
    verdicts.push_back(std::move(script.verdict));
  }
  return verdicts;
}

}  // namespace trotter::check
