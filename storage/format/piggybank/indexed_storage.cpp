// Beside each part file is `.NAME.index`, for Pig's merge join. It holds the key's positions; a tuple of key, row count
// and offset for each run of equal keys; the least and greatest keys; and the offset of those two.

#include <bit>

#include "runtime/vector/sort_key.hpp"
#include "storage/format/binary/datum.hpp"
#include "storage/format/pig_storage/pig_storage.hpp"
#include "storage/format/piggybank/keyed_lines.hpp"
#include "storage/format/piggybank/piggybank.hpp"
#include "storage/format/rows/text_rows.hpp"
#include "udf/collection/bag_vectors.hpp"

namespace trotter {
namespace {

constexpr std::string_view usage = "IndexedStorage(delimiter, fields)";

struct Options {
  char delimiter;
  KeyFields key;
};

Options parse_options(const std::vector<std::string>& arguments) {
  expect_options(arguments, 2, 2, usage);
  return {parse_delimiter(arguments[0]), KeyFields{arguments[1]}};
}

/// For each row: its key's bytes for sorting, its key as Pig writes it, and its line.
void print_keyed_lines(const Options& options, bool has_schema, const Batch& batch, ByteBuffer& out, Arena& arena) {
  const TextRows rows{batch, has_schema, arena};
  std::vector<Vector> keys;
  for (const size_t position : options.key.positions()) {
    keys.push_back(has_schema ? batch[position] : tuple_field(batch[0], position, arena));
  }
  const auto orders = sort_keys({keys, batch.rows}, {}, arena);
  for (Vector& key : keys) {
    key = to_dynamic(key, arena);
  }
  for (size_t row = 0; row < batch.rows; ++row) {
    options.key.check_width(rows.width(row));
    append_member(out, [&] { out.append(orders[row]); });
    append_member(out, [&] {
      datum::append_tuple_head(keys.size(), out);
      for (const Vector& key : keys) {
        datum::append(Dynamic{key.text(row)}, out);
      }
    });
    append_member(out, [&] { rows.append_line(row, options.delimiter, [](size_t) { return true; }, out); });
  }
}

class IndexedFile final : public WritableFile {
 public:
  IndexedFile(const KeyFields& key, StagedFolder& folder, const std::string& name)
      : lines_file_{folder.create(name)}, index_file_{folder.create(fmt::format(".{}.index", name))} {
    index_.append_raw(std::byteswap(static_cast<uint32_t>(key.positions().size())));
    for (const size_t position : key.positions()) {
      index_.append_raw(std::byteswap(static_cast<uint32_t>(position)));
    }
  }

  void append(std::string_view rows) override {
    lines_.clear();
    while (!rows.empty()) {
      const std::string_view order = take_member(rows);
      const std::string_view key = take_member(rows);
      if (run_rows_ == 0 || order != run_.order) {
        end_run();
        start_run(order, key);
      }
      ++run_rows_;
      lines_.append(take_member(rows));
    }
    lines_file_->append(lines_.view());
    lines_size_ += lines_.size();
    index_file_->append(index_.view());
    index_size_ += index_.size();
    index_.clear();
  }

  void close() override {
    end_run();
    const uint64_t footer = index_size_ + index_.size();
    for (const Key* key : {&least_, &greatest_}) {
      key->bytes.empty() ? datum::append(Dynamic{{}}, index_) : index_.append(key->bytes);
    }
    index_.append_raw(std::byteswap(footer));
    index_file_->append(index_.view());
    index_file_->close();
    lines_file_->close();
  }

 private:
  struct Key {
    std::string order;
    std::string bytes;
  };

  void start_run(std::string_view order, std::string_view key) {
    run_.order = order;
    run_.bytes = key;
    run_start_ = lines_size_ + lines_.size();
    run_rows_ = 0;
    if (run_start_ == 0 || order < least_.order) {
      least_ = run_;
    }
    if (run_start_ == 0 || order > greatest_.order) {
      greatest_ = run_;
    }
  }

  void end_run() {
    if (run_rows_ > 0) {
      datum::append_tuple_head(3, index_);
      index_.append(run_.bytes);
      datum::append_long(run_rows_, index_);
      datum::append_long(run_start_, index_);
    }
  }

  std::unique_ptr<WritableFile> lines_file_;
  std::unique_ptr<WritableFile> index_file_;
  /// What is not yet in each file, and the bytes that are.
  ByteBuffer lines_;
  ByteBuffer index_;
  uint64_t lines_size_ = 0;
  uint64_t index_size_ = 0;
  Key run_;
  uint64_t run_start_ = 0;
  uint64_t run_rows_ = 0;
  Key least_;
  Key greatest_;
};

FolderFormat describe_files(const Options& options, const StoreRequest& request) {
  if (request.schema) {
    options.key.check_width(request.schema->size());
  }
  return {.encoder = std::bind_front(print_keyed_lines, options, request.schema.has_value()),
          .create_part = [key = options.key](StagedFolder& folder, const std::string& name) {
            return std::make_unique<IndexedFile>(key, folder, name);
          }};
}

}  // namespace

FormatEntry indexed_storage_format() {
  return {.names = {"org.apache.pig.piggybank.storage.IndexedStorage"},
          .usage = usage,
          .summary =
              "PigStorage's text, never compressed, with a hidden index of the `fields`, such as `'0,1'`, for Pig's "
              "merge join. trotter's own joins do not need the index.",
          .make_loader =
              [](const auto& options, const auto& locations, const Environment& environment) {
                parse_options(options);
                return pig_storage_format().make_loader({options[0]}, locations, environment);
              },
          .make_storer =
              [](const auto& options, const Environment& environment) {
                return make_file_storer(std::bind_front(describe_files, parse_options(options)), Content::binary,
                                        environment);
              }};
}

}  // namespace trotter
