#include "lang/syntax/lua_files.hpp"

#include "lang/syntax/script_file.hpp"
#include "storage/codec/byte_stream.hpp"
#include "storage/fs/console.hpp"

namespace trotter {

UserFunctions::Files script_files(const Environment& environment) {
  return {.locate = [&](std::string_view written) { return locate_script(written, environment); },
          .read = [&](std::string_view written) -> std::optional<std::string> {
            const std::string path = locate_script(written, environment);
            if (!environment.files->status(path)) {
              return std::nullopt;
            }
            const auto stream = open_decompressed(*environment.files, path);
            std::string text;
            for (char buffer[1 << 16]; const size_t size = stream->read(buffer);) {
              text.append(buffer, size);
            }
            return text;
          },
          .print = write_errors};
}

}  // namespace trotter
