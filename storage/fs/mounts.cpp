#include "storage/fs/mounts.hpp"

#include <algorithm>
#include <cctype>

#include "runtime/error.hpp"
#include "storage/fs/glob.hpp"
#include "storage/fs/local_file_system.hpp"
#include "storage/fs/path_text.hpp"

namespace trotter {
namespace {

constexpr size_t none = std::string_view::npos;

struct Address {
  /// In lower case, or "" for a plain path.
  std::string scheme;
  std::string_view authority;
  std::string_view path;

  [[nodiscard]] std::string origin() const { return scheme.empty() ? "" : fmt::format("{}://{}", scheme, authority); }
};

Address parse_address(std::string_view text) {
  const auto fits_scheme = [](unsigned char byte) { return std::isalnum(byte) || byte == '+' || byte == '-'; };
  const size_t colon = std::ranges::find_if_not(text, fits_scheme) - text.begin();
  if (colon == 0 || !(text.substr(colon).starts_with(":/") || text.starts_with("file:"))) {
    return {.path = text};
  }
  Address address{.scheme = std::string{text.substr(0, colon)}, .path = text.substr(colon + 1)};
  std::ranges::transform(address.scheme, address.scheme.begin(), [](unsigned char c) { return std::tolower(c); });
  if (address.path.starts_with("//")) {
    const size_t end = std::min(address.path.find('/', 2), address.path.size());
    address.authority = address.path.substr(2, end - 2);
    address.path = end == address.path.size() ? "/" : address.path.substr(end);
  }
  return address;
}

/// The origin without `key:secret@` or `?token`. A secret may hold slashes, so the host follows the last `@`.
std::string public_origin(const Address& address) {
  const std::string rest = fmt::format("{}{}", address.authority, address.path);
  const size_t at = rest.rfind('@');
  const size_t start = at != none && address.authority.contains(':') ? at + 1 : 0;
  return fmt::format("{}://{}/", address.scheme, rest.substr(start, rest.find_first_of("/?", start) - start));
}

}  // namespace

std::vector<Mount> read_mounts(const Settings& settings) {
  std::vector<Mount> mounts;
  const std::string setting = settings.text("trotter.mount").value_or("");
  for (const std::string_view pair : split_words(strip_blanks(setting), ',')) {
    const size_t equals = pair.find('=');
    const Address prefix = parse_address(strip_blanks(pair.substr(0, equals)));
    const std::string_view folder = equals == none ? "" : strip_blanks(pair.substr(equals + 1));
    if (folder.empty() || !prefix.path.starts_with('/') || prefix.scheme == "file") {
      throw Error{{.message = fmt::format("item {} of trotter.mount is not PREFIX=FOLDER", mounts.size() + 1),
                   .hint = "a prefix is an absolute path or a URI, as in hdfs://namenode:8020/=cluster,/user/etl=etl"}};
    }
    mounts.push_back({prefix.origin(), normal_path(prefix.path), locate(folder, {}, start_folder()).path()});
  }
  return mounts;
}

std::string Location::path() const {
  return normal_path(join_path(base, rest));
}

std::string Location::glob() const {
  return normal_path(join_path(escape_glob(base), rest));
}

Location locate(std::string_view written, const std::vector<Mount>& mounts, std::string_view folder) {
  const Address address = parse_address(written);
  if (address.path.empty()) {
    fail("the path is empty");
  }
  if (!address.path.starts_with('/')) {
    return {std::string{folder}, std::string{address.path}};
  }
  const std::string path = normal_path(address.path);
  const std::string origin = address.origin();
  const Mount* best = nullptr;
  for (const Mount& mount : mounts) {
    if (mount.origin == origin && is_within(path, mount.prefix) &&
        (!best || mount.prefix.size() >= best->prefix.size())) {
      best = &mount;
    }
  }
  if (best) {
    return {best->folder, path.substr(best->prefix.size()), origin + best->prefix};
  }
  if (origin.empty() || origin == "file://" || origin == "file://localhost") {
    // `$PWD/in` names this folder, whatever characters its name holds.
    const std::string base{has_wildcard(folder) && is_within(path, folder) ? folder : "/"};
    return {base, base == "/" ? path : path.substr(base.size()), origin + base};
  }
  const std::string shown = public_origin(address);
  throw Error{{.message = fmt::format("cannot reach {}: it is not on this machine", quote(shown)),
               .hint = address.scheme == "file"
                           ? "a local path has three slashes, as in file:///data/in"
                           : fmt::format("map it to a local folder with -Dtrotter.mount={}=FOLDER", shown)}};
}

}  // namespace trotter
