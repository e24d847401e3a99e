#pragma once

#include <atomic>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "storage/format/format.hpp"
#include "storage/scan/line_source.hpp"
#include "storage/write/folder_sink.hpp"

// Loaders and storers, made from the parts that differ between formats.

namespace trotter {

using ParserMaker = std::function<std::unique_ptr<LineParser>(const std::vector<ScanField>&, Worker&)>;

/// Makes `Parser{fields, worker, options...}` for each thread.
template <class Parser, class... Options>
ParserMaker parsers(Options... options) {
  return [options...](const std::vector<ScanField>& fields, Worker& worker) {
    return std::make_unique<Parser>(fields, worker, options...);
  };
}

struct LoaderParts {
  std::optional<std::vector<Field>> schema;
  /// The natural types of the first fields. The others are `untyped_field`.
  std::vector<Type> field_types;
  Type untyped_field = Kind::bytes;
  ParserMaker make_parser;
  /// These two are as in LineFormat.
  std::function<size_t(std::string_view)> whole_records;
  bool binary = false;
};

std::unique_ptr<Loader> make_file_loader(LoaderParts parts);

/// A storer of part files. `describe` throws Error for rows that the format cannot hold. Text is compressed as
/// `output_codec` says; a binary format never is.
enum class Content : uint8_t { text, binary };
std::unique_ptr<Storer> make_file_storer(std::function<FolderFormat(const StoreRequest&)> describe, Content content,
                                         const Environment& environment);

/// Throws Error, showing `usage`, unless there are from `least` to `most` options.
void expect_options(const std::vector<std::string>& options, size_t least, size_t most, std::string_view usage);
/// Which of `words` an option is, in any case, or 0 if it is not given. Throws Error if it is none of them.
size_t choose_option(const std::vector<std::string>& options, size_t index,
                     std::initializer_list<std::string_view> words);
/// A number from 0 up, with any blanks round it. Throws Error, saying that it is not `what`.
size_t parse_count(std::string_view text, std::string_view what);

/// The fields' names, with `val_0` and the like for those that have none.
std::vector<std::string> field_labels(std::span<const Field> fields);

/// Tells the user of a kind of bad data the first time that it is met. Copies share that, and any thread may use them.
class Warning {
 public:
  /// `describe` gives the message, and is called at most once.
  template <class Describe>
  void once(const Describe& describe) const {
    if (!given_->test() && !given_->test_and_set()) {
      give(describe());
    }
  }

 private:
  static void give(std::string_view message);

  std::shared_ptr<std::atomic_flag> given_ = std::make_shared<std::atomic_flag>();
};

}  // namespace trotter
