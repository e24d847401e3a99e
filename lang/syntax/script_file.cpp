#include "lang/syntax/script_file.hpp"

#include "runtime/text/utf8.hpp"
#include "storage/fs/files.hpp"
#include "storage/fs/local_file_system.hpp"
#include "storage/fs/path_text.hpp"
#include "storage/fs/paths.hpp"

namespace trotter {

MappedText decode_script(std::string name, std::string_view bytes) {
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff") || bytes.substr(0, 2).contains('\0')) {
    throw Error{Diagnostic{.message = fmt::format("{} is saved as UTF-16", quote(name)),
                           .hint = "save it as UTF-8, or convert it with: iconv -f UTF-16 -t UTF-8"}};
  }
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  bytes.remove_prefix(bytes.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
  Arena arena;
  bytes = utf8::repair(bytes, arena);
  SourceFile file{.path = std::move(name)};
  for (size_t i = 0; i < bytes.size(); ++i) {
    i += bytes.substr(i).starts_with("\r\n");
    file.text += bytes[i] == '\r' ? '\n' : bytes[i];
  }
  return MappedText{std::make_shared<const SourceFile>(std::move(file))};
}

std::string locate_script(std::string_view written, const Environment& environment) {
  return written.contains(":/") ? resolve_path(written, environment) : absolute_path(written, start_folder());
}

MappedText read_script(std::string_view written, const Environment& environment) {
  return decode_script(std::string{written}, read_file(*environment.files, locate_script(written, environment)));
}

}  // namespace trotter
