#include "storage/trash/trash.hpp"

#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <ctime>
#include <utility>

#include "runtime/error.hpp"
#include "storage/fs/console.hpp"
#include "storage/fs/files.hpp"
#include "storage/fs/local_file_system.hpp"
#include "storage/fs/path_text.hpp"
#include "storage/trash/refusals.hpp"

namespace trotter {
namespace {

using Links = FileSystem::Links;
using Renamed = FileSystem::Renamed;

constexpr std::string_view record_version = "1";

std::string records_folder() {
  return join_path(trash_folder(), "records");
}

/// The path is last, and runs to the final newline, so that it may hold any byte.
std::string write_record(const TrashEntry& entry) {
  return fmt::format("trotter-trash {}\ntime {}\ncause {}\nplace {}\npath {}\n", record_version, entry.time,
                     entry.removal == Removal::deletion ? "deleted" : "overwritten", entry.beside ? "beside" : "home",
                     entry.path);
}

/// Nothing if the record is unfinished, or of another version.
std::optional<TrashEntry> read_record(FileSystem& files, const std::string& name) {
  const std::string record = read_file(files, join_path(records_folder(), name));
  const auto value = [&](std::string_view key) {
    const size_t start = record.find(key);
    return start == std::string::npos ? std::string_view{} : std::string_view{record}.substr(start + key.size());
  };
  const std::string_view path = value("\npath ");
  const std::string_view time = value("\ntime ");
  TrashEntry entry{.name = name,
                   .path = normal_path(path.substr(0, path.size() - 1)),
                   .removal = value("\ncause ").starts_with("deleted") ? Removal::deletion : Removal::overwrite,
                   .beside = value("\nplace ").starts_with("beside")};
  std::from_chars(time.data(), time.data() + time.size(), entry.time);
  return write_record(entry) == record ? std::optional{entry} : std::nullopt;
}

/// What is thrown away stays as private as it could have been before.
void make_private_folder(FileSystem& files, const std::string& folder) {
  if (files.make_folder(folder, 0700)) {
    files.sync(parent_path(folder));
  }
}

}  // namespace

TrashEntry Trash::put(const std::string& path, Removal removal) {
  FileSystem& files = *environment_.files;
  check_removable(path, removal == Removal::deletion ? "delete" : "overwrite", environment_);
  TrashEntry entry{.path = path_in_real_folder(files, path), .time = std::time(nullptr), .removal = removal};
  entry.name = entry_name(entry);
  set_up();
  if (is_within(entry.path, files.real_path(trash_folder()).value_or(trash_folder()))) {
    fail("{} is in the trash already; `trotter trash empty` deletes it for good", quote(path));
  }
  take(entry.path, entry);
  return entry;
}

void Trash::put_as(const std::string& data, TrashEntry entry) {
  set_up();
  // An interrupted attempt may have left the record.
  remove_tree(*environment_.files, join_path(records_folder(), entry.name));
  take(data, entry);
}

void Trash::set_up() {
  FileSystem& files = *environment_.files;
  make_folders(files, trotter_home());
  make_private_folder(files, trash_folder());
  make_private_folder(files, records_folder());
}

void Trash::take(const std::string& data, TrashEntry& entry) {
  FileSystem& files = *environment_.files;
  entry.beside = nearest_existing(files, parent_path(entry.path)).status.device !=
                 nearest_existing(files, trash_folder()).status.device;
  // A bind mount has the same device, and yet no rename can leave it.
  while (!try_put(data, entry)) {
    if (std::exchange(entry.beside, true)) {
      fail("cannot move {} to the trash: it is a mount point", quote(entry.path));
    }
  }
}

bool Trash::try_put(const std::string& data, TrashEntry& entry) {
  FileSystem& files = *environment_.files;
  const std::string stem = entry.name;
  const std::string folder = parent_path(data_path(entry));
  make_private_folder(files, folder);
  if (const auto status = files.status(folder, Links::keep); entry.beside && !(status && status->is_folder())) {
    fail("cannot move {} to the trash: {} is not a folder", quote(entry.path), quote(folder));
  }
  // Creating the record claims the name. It is durable before the data moves, so no data is ever without one.
  for (size_t attempt = 2;; entry.name = fmt::format("{}-{}", stem, attempt++)) {
    const std::string record_path = join_path(records_folder(), entry.name);
    const auto record = files.create(record_path);
    if (!record) {
      continue;
    }
    Renamed renamed;
    try {
      record->append(write_record(entry));
      record->close();
      files.sync(record_path);
      files.sync(records_folder());
      renamed = files.rename(data, data_path(entry));
    } catch (const Error&) {
      forget(entry);
      throw;
    }
    if (renamed == Renamed::done) {
      return true;
    }
    files.remove(record_path);
    if (renamed == Renamed::other_device) {
      return false;
    }
  }
}

std::vector<TrashEntry> Trash::entries() const {
  FileSystem& files = *environment_.files;
  std::vector<TrashEntry> entries;
  if (!files.status(records_folder())) {
    return entries;
  }
  for (const FolderEntry& record : files.list(records_folder())) {
    if (const auto entry = read_record(files, record.name)) {
      if (files.status(data_path(*entry), Links::keep)) {
        entries.push_back(*entry);
      }
    } else if (record.status.size > 0) {
      write_notice(fmt::format("warning: the trash record {} is damaged or from a later trotter; it is left alone",
                               quote(join_path(records_folder(), record.name))));
    }
  }
  return entries;
}

std::optional<TrashEntry> Trash::find(std::string_view name) const {
  FileSystem& files = *environment_.files;
  const auto status = name.contains('/') ? std::nullopt : files.status(join_path(records_folder(), name));
  return status && !status->is_folder() ? read_record(files, std::string{name}) : std::nullopt;
}

std::string Trash::restore(std::string_view name, std::optional<std::string> target) {
  FileSystem& files = *environment_.files;
  const auto entry = find(name);
  if (!entry) {
    throw Error{{.message = fmt::format("the trash has no entry {}", quote(name)),
                 .hint = "`trotter trash list` shows the names"}};
  }
  const std::string data = data_path(*entry);
  if (!files.status(data, Links::keep)) {
    throw Error{{.message = fmt::format("the data of {} is not at {}", quote(name), quote(data)),
                 .hint = "if its folder was deleted too, restore that first"}};
  }
  const std::string path = target.value_or(entry->path);
  make_folders(files, parent_path(path));
  switch (files.rename(data, path)) {
    case Renamed::done: break;
    case Renamed::target_exists:
      throw Error{{.message = fmt::format("cannot restore {}: it exists", quote(path)),
                   .hint = fmt::format("move it away, or name another place: trotter trash restore {} PATH", name)}};
    case Renamed::other_device: fail("cannot restore to {}: it is on another file system", quote(path));
  }
  files.sync(parent_path(path));
  forget(*entry);
  return path;
}

void Trash::erase(const TrashEntry& entry) {
  remove_tree(*environment_.files, data_path(entry));
  forget(entry);
}

std::string trash_folder() {
  return join_path(trotter_home(), "trash");
}

std::string entry_name(const TrashEntry& entry) {
  const time_t seconds = entry.time;
  tm utc{};
  char stamp[32];
  std::strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", ::gmtime_r(&seconds, &utc));
  std::string name{file_name(entry.path).substr(0, 40)};
  std::ranges::replace_if(
      name, [](unsigned char byte) { return !std::isalnum(byte) && byte != '.' && byte != '-'; }, '_');
  return fmt::format("{}-{}", stamp, name);
}

std::string data_path(const TrashEntry& entry) {
  const std::string folder =
      entry.beside ? join_path(parent_path(entry.path), fmt::format("{}trash-{}", private_name_prefix, ::getuid()))
                   : join_path(trash_folder(), "data");
  return join_path(folder, entry.name);
}

void Trash::forget(const TrashEntry& entry) {
  FileSystem& files = *environment_.files;
  files.remove(join_path(records_folder(), entry.name));
  if (const std::string folder = parent_path(data_path(entry)); entry.beside && files.list(folder).empty()) {
    files.remove(folder);
  }
}

std::string describe_removal(const TrashEntry& entry) {
  return fmt::format("moved {}{} to the trash; to get it back: trotter trash restore {}",
                     entry.removal == Removal::overwrite ? "the old " : "", quote(entry.path), entry.name);
}

}  // namespace trotter
