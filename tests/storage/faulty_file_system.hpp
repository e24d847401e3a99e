#pragma once

#include <atomic>
#include <functional>

#include "runtime/error.hpp"
#include "storage/fs/local_file_system.hpp"

namespace trotter {

/// The local file system, on which one chosen step fails. Every call counts as a step.
class FaultyFileSystem final : public FileSystem {
 public:
  /// `on_failure` runs first, and may end the process.
  explicit FaultyFileSystem(
      size_t failing_step, std::function<void()> on_failure = [] {})
      : failing_step_{failing_step}, on_failure_{std::move(on_failure)} {}

  [[nodiscard]] bool has_failed() const { return steps_ > failing_step_; }

  std::optional<FileStatus> status(const std::string& path, Links links) override { return step().status(path, links); }
  std::vector<FolderEntry> list(const std::string& folder) override { return step().list(folder); }
  std::optional<std::string> real_path(const std::string& path) override { return step().real_path(path); }
  std::unique_ptr<ReadableFile> open(const std::string& path) override { return step().open(path); }
  std::unique_ptr<WritableFile> create(const std::string& path) override { return wrap(step().create(path)); }
  std::unique_ptr<WritableFile> extend(const std::string& path) override { return wrap(step().extend(path)); }
  bool make_folder(const std::string& path, uint32_t mode) override { return step().make_folder(path, mode); }
  Renamed rename(const std::string& from, const std::string& to) override { return step().rename(from, to); }
  void remove(const std::string& path) override { step().remove(path); }
  void sync(const std::string& path) override { step().sync(path); }
  void set_permissions(const std::string& path, uint32_t mode) override { step().set_permissions(path, mode); }
  void set_modified(const std::string& path, int64_t millis) override { step().set_modified(path, millis); }

 private:
  struct File final : WritableFile {
    File(FaultyFileSystem& files, std::unique_ptr<WritableFile> real) : owner{files}, file{std::move(real)} {}
    void append(std::string_view bytes) override {
      owner.step();
      file->append(bytes);
    }
    void close() override {
      owner.step();
      file->close();
    }

    FaultyFileSystem& owner;
    std::unique_ptr<WritableFile> file;
  };

  FileSystem& step() {
    if (steps_++ == failing_step_) {
      on_failure_();
      fail("the disk failed");
    }
    return local_file_system();
  }
  std::unique_ptr<WritableFile> wrap(std::unique_ptr<WritableFile> file) {
    return file ? std::make_unique<File>(*this, std::move(file)) : nullptr;
  }

  size_t failing_step_;
  std::function<void()> on_failure_;
  std::atomic<size_t> steps_ = 0;
};

}  // namespace trotter
