#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/file_system.hpp"
#include "runtime/process.hpp"
#include "storage/format/format.hpp"
#include "storage/fs/scratch_folder.hpp"
#include "storage/stream/shipping.hpp"

namespace trotter {

/// Runs a command over lines. As Hadoop does, it cuts them into splits and gives each split a process of its own, in
/// a folder of its own, with as many at once as there are threads. So a command sees all of a small input, and the
/// result never depends on timing. A process reads and writes only files, so none can block on trotter.
///
/// One thread uses it at a time. When it goes, its processes are killed and its files removed.
class CommandRuns {
 public:
  CommandRuns(StreamCommand command, Execution& execution);

  /// Takes whole lines. It waits while every thread's process is busy, and throws Error if one has failed.
  void write(std::string_view lines);
  /// Waits for every process, and gives the files that hold their rows, in order.
  std::vector<InputFile> finish();
  /// Copies the further outputs and the STDERR logs into `folder`. Requires `finish`.
  void save_side_files(const std::string& folder) const;

 private:
  struct Run {
    size_t split;
    std::unique_ptr<Process> process;
  };

  /// A file or folder that belongs to one split.
  [[nodiscard]] std::string path_of(size_t split, std::string_view name) const;
  /// Where a channel's bytes are: in the file that it names, or else in `standard`.
  [[nodiscard]] std::string path_of(size_t split, const StreamCommand::Channel& channel,
                                    std::string_view standard) const;
  void open_split();
  void start_process();
  void wait_until_running(size_t most);
  void conclude(size_t split, int status);

  StreamCommand command_;
  Execution& execution_;
  FileSystem& files_;
  size_t split_bytes_;
  ScratchFolder scratch_;
  Shipment shipment_;

  size_t splits_ = 0;
  /// The input of the last split, until its process starts.
  std::unique_ptr<WritableFile> input_;
  size_t input_bytes_ = 0;
  std::vector<Run> running_;
};

}  // namespace trotter
