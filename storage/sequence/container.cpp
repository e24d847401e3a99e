#include "storage/sequence/container.hpp"

#include <unistd.h>

#include <algorithm>
#include <mutex>
#include <utility>

#include "runtime/error.hpp"
#include "runtime/text/number_text.hpp"
#include "storage/codec/decompressor.hpp"

namespace trotter::sequence {
namespace {

constexpr std::string_view sequence_magic = "SEQ\6";
constexpr std::string_view rc_magic = "RCF\1";
/// Early RCFiles have a SequenceFile's header, with this class of key.
constexpr std::string_view rc_key_class = "org.apache.hadoop.hive.ql.io.RCFile$KeyBuffer";
constexpr std::string_view columns_key = "hive.io.rcfile.column.number";
/// A sync is this, which no record has for its length, and then the marker.
constexpr std::string_view sync_escape = "\xFF\xFF\xFF\xFF";
constexpr size_t marker_bytes = 16;

std::string_view name_of(Container container) {
  return container == Container::rc_file ? "an RCFile" : "a SequenceFile";
}

bool take_flag(Cursor& bytes) {
  const auto flag = bytes.take_fixed<uint8_t>();
  if (flag > 1) {
    reject("a flag in its header is neither true nor false");
  }
  return flag == 1;
}

const Codec& take_codec(Cursor& bytes) {
  const std::string_view name = bytes.take_text();
  try {
    return codec_named(name);
  } catch (const Error& error) {
    reject(error.what());
  }
}

/// Up to the marker.
Header take_header(Cursor& bytes, Container wanted) {
  Header header;
  const std::string_view magic = bytes.take(4);
  if (magic == sequence_magic) {
    header.key_class = bytes.take_text();
    header.value_class = bytes.take_text();
  } else if (magic != rc_magic) {
    reject(magic.starts_with("SEQ") && magic[3] < ' '
               ? fmt::format("it is of version {}, and trotter reads version 6", int{magic[3]})
               : fmt::format("it is in another format, which starts with {}", quote(magic)));
  }
  header.container =
      magic == rc_magic || header.key_class == rc_key_class ? Container::rc_file : Container::sequence_file;
  if (header.container != wanted) {
    reject(fmt::format("it is {}", name_of(header.container)));
  }
  const bool compressed = take_flag(bytes);
  header.has_blocks = magic == sequence_magic && take_flag(bytes);
  if (header.has_blocks && !compressed) {
    reject("its header asks for compressed blocks, but for no codec");
  }
  header.codec = compressed ? &take_codec(bytes) : nullptr;
  for (auto entries = bytes.take_fixed<uint32_t>(); entries > 0; --entries) {
    const std::string_view key = bytes.take_text();
    if (const std::string_view value = bytes.take_text(); key == columns_key) {
      header.columns = std::max(parse_java<int32_t>(value).value_or(0), 0);
    }
  }
  if (wanted == Container::rc_file && header.columns == 0) {
    reject("its header gives no number of columns");
  }
  return header;
}

void append_header(const Header& header, ByteBuffer& out) {
  const bool is_rc = header.container == Container::rc_file;
  out.append(is_rc ? rc_magic : sequence_magic);
  if (!is_rc) {
    append_text(header.key_class, out);
    append_text(header.value_class, out);
  }
  out.append_raw(header.codec != nullptr);
  if (!is_rc) {
    out.append_raw(header.has_blocks);
  }
  if (header.codec) {
    append_text(fmt::format("org.apache.hadoop.io.compress.{}", header.codec->java_name), out);
  }
  append_size(is_rc ? 1 : 0, out);
  if (is_rc) {
    append_text(columns_key, out);
    append_text(std::to_string(header.columns), out);
  }
}

/// One thread's view of a file.
class OpenFile {
 public:
  OpenFile(const InputFile& input, std::unique_ptr<ReadableFile> file, ByteBuffer& window)
      : input_{input}, file_{std::move(file)}, window_{window} {}

  /// Throws Malformed.
  void read_header(Container container) {
    constexpr size_t largest_header = 16 << 20;
    if (char byte = 0; input_.size == 0) {
      if (file_->read_at(0, {&byte, 1}) > 0) {
        reject("it is a pipe, or is still being written");
      }
      return;
    }
    move_window(0);
    for (size_t size = 512;; size *= 4) {
      extend_window(size);
      try {
        Cursor bytes{window_.view()};
        header = take_header(bytes, container);
        sync = std::string{sync_escape}.append(bytes.take(marker_bytes));
        first_frame_ = window_.size() - bytes.rest().size();
        return;
      } catch (const Malformed& fault) {
        if (!fault.ran_out_at) {
          throw;
        }
        if (size >= std::min(input_.size, largest_header)) {
          reject("its header is cut short or corrupt");
        }
      }
    }
  }

  /// From the first sync at or after `start`, or the first frame if that is 0, to the first sync at or after `end`.
  /// A damaged sync is found by neither side, so it falls within a section, whose parser rejects it.
  std::pair<std::string_view, uint64_t> read_between(uint64_t start, uint64_t end) {
    constexpr size_t step = 32 << 10;
    move_window(std::max(start, first_frame_));
    end = std::max(end, first_frame_);
    extend_window(end + sync.size() - 1);
    const uint64_t from = start == 0 ? first_frame_ : find_sync(window_start_);
    if (from >= end && start > 0) {
      return {};
    }
    uint64_t to = find_sync(end);
    while (to == window_end() && to < input_.size) {
      extend_window(to + step);
      to = find_sync(std::max(end, to - sync.size()));
    }
    return {window_.view().substr(from - window_start_, to - from), to};
  }

  Header header;
  std::string sync;

 private:
  [[nodiscard]] uint64_t window_end() const { return window_start_ + window_.size(); }

  void move_window(uint64_t start) {
    window_.clear();
    window_start_ = start;
  }

  void extend_window(uint64_t end) {
    const size_t size = std::min(end, input_.size) - window_end();
    char* room = window_.reserve(size);
    if (file_->read_at(window_end(), {room, size}) < size) {
      reject("it became shorter while it was read");
    }
    window_.commit(room + size);
  }

  /// Or the window's end.
  [[nodiscard]] uint64_t find_sync(uint64_t from) const {
    return window_start_ + std::min(window_.view().find(sync, from - window_start_), window_.size());
  }

  const InputFile& input_;
  std::unique_ptr<ReadableFile> file_;
  uint64_t first_frame_ = 0;
  ByteBuffer& window_;
  uint64_t window_start_ = 0;
};

class SectionSource final : public Source {
 public:
  SectionSource(Container container, std::vector<InputFile> files,
                std::function<std::unique_ptr<ReadableFile>(size_t)> open,
                std::function<std::unique_ptr<SectionParser>(Worker&)> make_parser)
      : container_{container}, files_{std::move(files)}, open_{std::move(open)}, make_parser_{std::move(make_parser)} {}

  size_t prepare(Execution& execution) override {
    // What lies before a morsel's first sync is read twice, and syncs may be a batch of rows apart.
    morsel_bytes_ = 2 * execution.morsel_bytes;
    size_t morsels = 0;
    for (const InputFile& file : files_) {
      morsels += file.size / morsel_bytes_ + 1;
      total_bytes_ += file.size;
    }
    return morsels;
  }

  std::unique_ptr<Reader> open(Worker& worker) override { return std::make_unique<SectionReader>(*this, worker); }

 private:
  struct Task {
    Morsel morsel;
    size_t file = 0;
    uint64_t start = 0;
    uint64_t end = 0;
  };

  class SectionReader final : public Reader {
   public:
    SectionReader(SectionSource& source, Worker& worker)
        : source_{source}, parser_{source.make_parser_(worker)}, window_{worker.execution.memory} {}

    std::optional<Morsel> claim() override {
      const std::optional<Task> task = source_.take_task();
      if (!task) {
        return std::nullopt;
      }
      if (task->file != task_.file) {
        file_.reset();
      }
      task_ = *task;
      return task_.morsel;
    }

    void read(Consumer& out) override {
      const InputFile& input = source_.files_[task_.file];
      try {
        if (!file_) {
          file_.emplace(input, source_.open_(task_.file), window_).read_header(source_.container_);
        }
        if (input.size > 0) {
          parse(*file_, input, out);
        }
      } catch (const Malformed& fault) {
        fail("cannot read {} as {}: {}", quote(input.path), name_of(source_.container_), fault.cause);
      }
    }

   private:
    void parse(OpenFile& file, const InputFile& input, Consumer& out) {
      const auto [bytes, end] = file.read_between(task_.start, task_.end);
      if (bytes.empty()) {
        return;
      }
      Section section{file.header, task_.file, input.path, file.sync, Cursor{bytes}, end, end - bytes.size()};
      try {
        parser_->parse(section, out);
      } catch (const Malformed& fault) {
        reject(end == input.size && fault.ran_out_at == bytes.end()
                   ? fmt::format("it is cut short, in the data that starts at byte {}", section.frame_offset)
                   : fmt::format("{}, near byte {}", fault.cause, section.frame_offset));
      }
    }

    SectionSource& source_;
    std::unique_ptr<SectionParser> parser_;
    ByteBuffer window_;
    Task task_;
    std::optional<OpenFile> file_;
  };

  std::optional<Task> take_task() {
    const std::scoped_lock lock{mutex_};
    if (next_.file == files_.size()) {
      return std::nullopt;
    }
    Task task = next_;
    task.end = std::min(task.start + morsel_bytes_, files_[task.file].size);
    taken_bytes_ += task.end - task.start;
    const bool ends_file = task.end == files_[task.file].size;
    next_ = {
        .morsel = {task.morsel.index + 1, static_cast<double>(taken_bytes_) / static_cast<double>(total_bytes_ + 1)},
        .file = task.file + ends_file,
        .start = ends_file ? 0 : task.end};
    return task;
  }

  const Container container_;
  const std::vector<InputFile> files_;
  const std::function<std::unique_ptr<ReadableFile>(size_t)> open_;
  const std::function<std::unique_ptr<SectionParser>(Worker&)> make_parser_;
  size_t morsel_bytes_ = 0;
  uint64_t total_bytes_ = 0;

  std::mutex mutex_;
  Task next_;
  uint64_t taken_bytes_ = 0;
};

class MemoryStream final : public ByteStream {
 public:
  explicit MemoryStream(std::string_view bytes) : size_{bytes.size()}, unread_{bytes} {}

  size_t read(std::span<char> into) override { return move_bytes(unread_, into); }
  [[nodiscard]] uint64_t consumed() const override { return size_ - unread_.size(); }

 private:
  size_t size_;
  std::string_view unread_;
};

class SyncAssembler final : public tables::FileAssembler {
 public:
  explicit SyncAssembler(std::shared_ptr<const Header> header) : header_{std::move(header)} {
    sync_.resize(sync_escape.size() + marker_bytes);
    if (::getentropy(sync_.data() + sync_escape.size(), marker_bytes) != 0) {
      fail("the system gives no random bytes for the marker of {}", name_of(header_->container));
    }
  }

  void add(std::string_view block, WritableFile& file) override {
    start(file);
    file.append(sync_);
    file.append(block);
  }
  void finish(WritableFile& file) override { start(file); }

 private:
  void start(WritableFile& file) {
    if (!std::exchange(started_, true)) {
      ByteBuffer bytes;
      append_header(*header_, bytes);
      bytes.append(std::string_view{sync_}.substr(sync_escape.size()));
      file.append(bytes.view());
    }
  }

  std::shared_ptr<const Header> header_;
  std::string sync_{sync_escape};
  bool started_ = false;
};

}  // namespace

bool Section::start_frame() {
  frame_offset = end_offset - bytes.rest().size();
  if (!bytes.rest().starts_with(sync_escape)) {
    return false;
  }
  if (bytes.take(sync.size()) != sync) {
    reject("a sync marker is corrupt");
  }
  return true;
}

std::unique_ptr<Source> scan_sections(Container container, std::vector<InputFile> files,
                                      std::function<std::unique_ptr<ReadableFile>(size_t file)> open,
                                      std::function<std::unique_ptr<SectionParser>(Worker&)> make_parser) {
  return std::make_unique<SectionSource>(container, std::move(files), std::move(open), std::move(make_parser));
}

std::string_view decompress(const Codec& codec, std::string_view members, ByteBuffer& plain) {
  constexpr size_t step = 256 << 10;
  const auto stream = codec.decompress(std::make_unique<MemoryStream>(members), {});
  plain.clear();
  for (size_t count = step; count == step;) {
    char* room = plain.reserve(step);
    try {
      count = stream->read({room, step});
    } catch (const Error&) {
      reject(fmt::format("its {} data is corrupt", codec.name));
    }
    plain.commit(room + count);
  }
  return plain.view();
}

const Codec* table_codec(const Settings& settings) {
  return settings.flag("hive.exec.compress.output", false) ? &configured_codec(settings) : nullptr;
}

std::function<std::unique_ptr<tables::FileAssembler>()> assemblers(Header header) {
  return
      [shared = std::make_shared<const Header>(std::move(header))] { return std::make_unique<SyncAssembler>(shared); };
}

Batch with_offsets(const Batch& batch, const uint64_t* offsets, Arena& arena) {
  const auto columns = arena.allocate_span<Vector>(batch.columns.size() + 1);
  std::ranges::copy(batch.columns, columns.begin());
  columns.back() = {.type = Kind::int64, .size = batch.rows, .data = offsets};
  return {columns, batch.rows};
}

void refuse_margins(const tables::FileLayout& layout) {
  for (const std::string_view key : {"skip.header.line.count", "skip.footer.line.count"}) {
    if (find_property(layout.properties, key).value_or("0") != "0") {
      throw Error{{.message = fmt::format("{} is set, but only text files have lines to skip", key),
                   .hint = fmt::format("use ALTER TABLE ... UNSET TBLPROPERTIES ('{}')", key)}};
    }
  }
}

}  // namespace trotter::sequence
