#include "storage/stream/command_runs.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "runtime/error.hpp"
#include "storage/commands/actions.hpp"
#include "storage/fs/console.hpp"
#include "storage/fs/copy.hpp"
#include "storage/fs/files.hpp"
#include "storage/fs/path_text.hpp"

namespace trotter {
namespace {

/// The size of a block in Hadoop's local file system, and so of a split in Pig's local mode.
constexpr size_t default_split_bytes = 32 << 20;
constexpr size_t quoted_error_bytes = 2000;

/// `name` within `folder`. Throws Error if it leads out.
std::string path_within(const std::string& folder, std::string_view name) {
  std::string path = normal_path(join_path(folder, name));
  if (!is_within(path, folder) || path == folder) {
    fail("a command's files must lie within its own folder, and {} does not", quote(name));
  }
  return path;
}

std::map<std::string, std::string> variables_for(const std::string& folder, const Settings& settings) {
  const char* path = std::getenv("PATH");
  std::map<std::string, std::string> variables{{"PATH", fmt::format("{}:{}", path ? path : "/usr/bin:/bin", folder)}};
  const std::string keys = settings.text("pig.streaming.environment").value_or("");
  for (const std::string_view key : split_words(keys, ',')) {
    if (const std::optional<std::string> value = settings.text(key)) {
      variables.emplace(key, *value);
    }
  }
  return variables;
}

std::string last_lines(FileSystem& files, const std::string& path) {
  const uint64_t size = files.status(path).value_or(FileStatus{}).size;
  std::string text(std::min<uint64_t>(size, quoted_error_bytes), '\0');
  text.resize(files.open(path)->read_at(size - text.size(), text));
  text.erase(text.find_last_not_of('\n') + 1);
  return size > quoted_error_bytes ? text.substr(text.find('\n') + 1) : text;
}

void show_errors(FileSystem& files, const std::string& path) {
  commands::pour(*open_stored(files, path), [](std::string_view bytes) {
    write_errors(bytes);
    return true;
  });
}

}  // namespace

CommandRuns::CommandRuns(StreamCommand command, Execution& execution)
    : command_{std::move(command)},
      execution_{execution},
      files_{*execution.environment.files},
      split_bytes_{command_.single_process
                       ? ~0UZ
                       : execution.environment.settings.size("trotter.stream.split.bytes", default_split_bytes)},
      shipment_{command_, join_path(scratch_.path(), "shipped"), execution.environment} {}

std::string CommandRuns::path_of(size_t split, std::string_view name) const {
  return fmt::format("{}/{}-{}", scratch_.path(), name, split);
}

std::string CommandRuns::path_of(size_t split, const StreamCommand::Channel& channel, std::string_view standard) const {
  return channel.file.empty() ? path_of(split, standard) : path_within(path_of(split, "folder"), channel.file);
}

void CommandRuns::write(std::string_view lines) {
  while (!lines.empty()) {
    if (!input_) {
      open_split();
    }
    const size_t room = split_bytes_ - input_bytes_;
    const size_t taken =
        lines.size() < room ? lines.size() : std::min(lines.find('\n', room - 1), lines.size() - 1) + 1;
    input_->append(lines.substr(0, taken));
    input_bytes_ += taken;
    lines.remove_prefix(taken);
    if (taken >= room) {
      start_process();
    }
  }
}

void CommandRuns::open_split() {
  const size_t split = splits_++;
  const std::string path = path_of(split, command_.input, "input");
  make_folders(files_, path_of(split, "folder"));
  make_folders(files_, parent_path(path));
  input_ = create_file(files_, path);
  input_bytes_ = 0;
  shipment_.link_into(path_of(split, "folder"));
}

void CommandRuns::start_process() {
  std::exchange(input_, nullptr)->close();
  wait_until_running(execution_.threads - 1);
  const size_t split = splits_ - 1;
  const std::string folder = path_of(split, "folder");
  const ProcessOptions options{
      .arguments = {"bash", "-c", command_.text},
      .folder = folder,
      .environment = variables_for(folder, execution_.environment.settings),
      .input = {Redirect::To::file, command_.input.file.empty() ? path_of(split, "input") : "/dev/null"},
      .output = {Redirect::To::file, path_of(split, "output")},
      .errors = {Redirect::To::file, path_of(split, "errors")},
      .own_group = true};
  running_.push_back({split, std::make_unique<Process>(options)});
}

void CommandRuns::wait_until_running(size_t most) {
  for (useconds_t pause = 200;; pause = std::min(pause * 5 / 4, 5000U)) {
    execution_.check();
    for (size_t i = running_.size(); i-- > 0;) {
      if (running_[i].process->has_ended()) {
        running_[i].process->kill();  // Whatever it left in the background.
        conclude(running_[i].split, running_[i].process->wait());
        running_.erase(running_.begin() + static_cast<ptrdiff_t>(i));
      }
    }
    if (running_.size() <= most) {
      return;
    }
    usleep(pause);
  }
}

void CommandRuns::conclude(size_t split, int status) {
  const std::string errors = path_of(split, "errors");
  if (status != 0) {
    const std::string said = last_lines(files_, errors);
    fail("the command `{}` failed with status {}{}{}", command_.text, status, said.empty() ? "" : ":\n", said);
  }
  show_errors(files_, errors);
  for (const StreamCommand::Channel& output : command_.outputs) {
    if (!files_.status(path_of(split, output, "output"))) {
      fail("the command `{}` did not write its output {}", command_.text, quote(output.file));
    }
  }
  if (command_.input.file.empty()) {
    files_.remove(path_of(split, "input"));
  }
}

std::vector<InputFile> CommandRuns::finish() {
  if (input_) {
    start_process();
  }
  wait_until_running(0);
  std::vector<InputFile> outputs;
  for (size_t split = 0; split < splits_; ++split) {
    const std::string path = path_of(split, command_.outputs.at(0), "output");
    if (const uint64_t size = files_.status(path).value_or(FileStatus{}).size; size > 0) {
      outputs.push_back({path, size});
    }
  }
  return outputs;
}

void CommandRuns::save_side_files(const std::string& folder) const {
  for (size_t split = 0; split < splits_; ++split) {
    const auto save = [&](const std::string& from, const std::string& subfolder) {
      // Two commands may share a subfolder.
      std::string to;
      for (size_t part = split; to.empty() || files_.status(to); ++part) {
        to = fmt::format("{}/part-{:05}", path_within(folder, subfolder), part);
      }
      make_folders(files_, parent_path(to));
      copy_file(files_, *files_.open(from), to);
    };
    for (const StreamCommand::Channel& output : std::span{command_.outputs}.subspan(1)) {
      save(path_of(split, output, "output"), output.file.empty() ? "stdout" : output.file);
    }
    if (!command_.log_folder.empty()) {
      save(path_of(split, "errors"), "_logs/" + command_.log_folder);
    }
  }
}

}  // namespace trotter
