#include "app/hive/site.hpp"

#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <pugixml.hpp>

#include "lang/syntax/script_file.hpp"
#include "runtime/text/script_text.hpp"
#include "storage/fs/local_file_system.hpp"
#include "storage/fs/path_text.hpp"

namespace trotter::hive {
namespace {

/// `name` within the folder that an environment variable names, or nothing if that is not set.
std::string within(const char* variable, std::string_view name) {
  const char* folder = std::getenv(variable);
  return folder == nullptr || *folder == '\0' ? "" : join_path(folder, name);
}

std::string configuration_file(std::string_view name) {
  const std::string path = within("HIVE_CONF_DIR", name);
  return path.empty() ? within("HIVE_HOME", join_path("conf", name)) : path;
}

bool exists(const std::string& path, const Environment& environment) {
  return !path.empty() && environment.files->status(locate_script(path, environment));
}

}  // namespace

Variables system_variables() {
  const passwd* user = getpwuid(getuid());
  Variables variables;
  Settings unused;
  variables.assign("system:user.name", user != nullptr ? user->pw_name : "?", unused);
  variables.assign("system:user.home", home_folder(), unused);
  variables.assign("system:user.dir", start_folder(), unused);
  variables.assign("system:java.io.tmpdir", "/tmp", unused);
  return variables;
}

void load_site_settings(Environment& environment) {
  const std::string path = configuration_file("hive-site.xml");
  if (!exists(path, environment)) {
    return;
  }
  const MappedText file = read_script(path, environment);
  pugi::xml_document document;
  if (const pugi::xml_parse_result parsed = document.load_buffer(file.text().data(), file.text().size()); !parsed) {
    // The line itself is not shown, as it may hold a password.
    const auto line = 1 + std::ranges::count(file.text().substr(0, parsed.offset), '\n');
    fail("{} is not valid XML at line {}: {}", quote(path), line, parsed.description());
  }
  const Variables variables = system_variables();
  for (const pugi::xml_node property : document.child("configuration").children("property")) {
    MappedText value;
    value.append_replacement(property.child("value").text().get(), {});
    environment.settings.set(std::string{script_text::trim_blanks(property.child_value("name"))},
                             std::string{variables.substitute(std::move(value), environment.settings).text()});
  }
}

std::vector<std::string> find_startup_scripts(const Environment& environment) {
  std::vector<std::string> paths;
  for (const std::string& path :
       {within("HIVE_HOME", "bin/.hiverc"), configuration_file(".hiverc"), join_path(home_folder(), ".hiverc")}) {
    if (exists(path, environment) && !std::ranges::contains(paths, path)) {
      paths.push_back(path);
    }
  }
  return paths;
}

}  // namespace trotter::hive
