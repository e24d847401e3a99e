#include "lang/syntax/lua_files.hpp"

#include "lang/syntax/script_file.hpp"
#include "storage/fs/files.hpp"

namespace trotter {

UserFunctions::Files script_files(const Environment& environment) {
  return {.locate = [&](std::string_view written) { return locate_script(written, environment); },
          .read = [&](std::string_view written) -> std::optional<std::string> {
            const std::string path = locate_script(written, environment);
            return environment.files->status(path) ? std::optional{read_file(*environment.files, path)} : std::nullopt;
          }};
}

}  // namespace trotter
