#include "storage/fs/lease.hpp"

#include <unistd.h>

#include <ctime>

#include "storage/fs/failures.hpp"
#include "storage/fs/files.hpp"
#include "storage/fs/inert_file_system.hpp"
#include "storage/fs/local_file_system.hpp"
#include "storage/fs/path_text.hpp"

namespace trotter {
namespace {

using Links = FileSystem::Links;

/// Each field of a note ends in a zero byte, so that one that was cut short is never taken for a shorter path.
constexpr std::string_view heading = "trotter-lease 1";

std::string notes_folder() {
  return join_path(trotter_home(), "running");
}

/// A power cut can leave zeros in place of a note's end, and the start of a path is a folder that must stay.
bool ends_in_unique_name(std::string_view path) {
  const size_t dash = path.find_last_not_of("0123456789abcdef");
  return dash != std::string_view::npos && path[dash] == '-' && path.size() - dash == 17;
}

void add_to_note(const std::string& note, std::string_view fields) {
  const auto file = local_file_system().extend(note);
  file->append(fields);
  file->close();
}

void settle(FileSystem& files, const std::string& path, const std::string& target) {
  if (target.empty()) {
    remove_tree(files, path);
    return;
  }
  // Work that is half deleted must not be there for a later sweep to publish.
  const std::string unwanted = path + "-unwanted";
  if (files.status(path, Links::keep)) {
    const bool published = files.status(parent_path(target)) && files.rename(path, target) == FileSystem::Renamed::done;
    if (!published && files.rename(path, unwanted) != FileSystem::Renamed::done) {
      fail("cannot remove {}", quote(path));
    }
    files.sync(parent_path(published ? target : path));
  }
  remove_tree(files, unwanted);
}

void sweep(FileSystem& files, const std::string& note, const std::function<bool(const std::string&)>& still_needed) {
  FileSystem& home = local_file_system();
  const FileLock lock{note, FileLock::Mode::if_free};
  if (!lock.is_held() || !home.status(note)) {
    return;
  }
  const std::string text = read_file(home, note);
  std::vector<std::string_view> fields = split_words(std::string_view{text}.substr(0, text.rfind('\0') + 1), '\0');
  if (!fields.empty() && fields[0] != heading) {
    return;
  }
  fields.resize(3);
  if (const std::string path{fields[1]}; ends_in_unique_name(path)) {
    if (still_needed(path)) {
      return;
    }
    settle(files, path, std::string{fields[2]});
  }
  home.remove(note);
}

}  // namespace

Lease::Lease(FileSystem& files, std::string path)
    : files_{files}, path_{std::move(path)}, note_{join_path(notes_folder(), unique_name())} {
  if (is_inert(files)) {
    return;
  }
  try {
    make_folders(local_file_system(), notes_folder());
    lock_.emplace(note_, FileLock::Mode::exclusive);
    add_to_note(note_, fmt::format("{0}{2}{1}{2}", heading, path_, '\0'));
  } catch (const Error& error) {
    // A job that writes no table must run without a home folder. A note that is incomplete is ignored.
    failure_ = error.what();
    lock_.reset();
  }
}

Lease::~Lease() {
  if (is_abandoned_) {
    return;
  }
  tidy_up([&] {
    settle(files_, path_, target_);
    if (lock_) {
      local_file_system().remove(note_);
    }
  });
}

void Lease::promise(const std::string& target) {
  if (!lock_) {
    fail("cannot replace {} safely: {}", quote(target), failure_);
  }
  target_ = target;
  files_.sync(parent_path(path_));
  add_to_note(note_, target + '\0');
  local_file_system().sync(note_);
  local_file_system().sync(notes_folder());
}

void sweep_leases(FileSystem& files, const std::function<bool(const std::string& path)>& still_needed) {
  constexpr int64_t hour_millis = 3'600'000;
  FileSystem& home = local_file_system();
  const std::string folder = notes_folder();
  if (is_inert(files) || ::access(folder.c_str(), W_OK) != 0) {
    return;
  }
  tidy_up([&] {
    for (const FolderEntry& note : home.list(folder)) {
      // A note is empty until its owner has locked it.
      const bool is_starting = note.status.size == 0 && note.status.modified > std::time(nullptr) * 1000 - hour_millis;
      if (note.status.owner == ::geteuid() && !is_starting && !note.name.starts_with('.')) {
        tidy_up([&] { sweep(files, join_path(folder, note.name), still_needed); });
      }
    }
  });
}

std::string unique_name() {
  uint64_t random = 0;
  if (::getentropy(&random, sizeof random) != 0) {
    fail("cannot get random bytes to name a staged file");
  }
  return fmt::format("{}-{:016x}", ::getpid(), random);
}

}  // namespace trotter
