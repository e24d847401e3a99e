#include "storage/fs/acid.hpp"

#include <string>
#include <vector>

#include "runtime/error.hpp"
#include "storage/fs/path_text.hpp"

namespace trotter {
namespace {

/// Such as `delta_0000005_0000005_0000`, `delete_delta_0000006_0000006` or `base_0000004_v0000019`. Hive pads its
/// numbers to at least seven digits.
bool is_transaction_folder(std::string_view name) {
  name.remove_prefix(name.starts_with("delete_delta_") ? 7 : 0);
  const std::vector<std::string_view> words = split_words(name, '_');
  const auto is_number = [&](size_t word) {
    return word < words.size() && words[word].size() >= 7 &&
           words[word].find_first_not_of("0123456789") == std::string_view::npos;
  };
  return is_number(1) && (words[0] == "base" || (words[0] == "delta" && is_number(2)));
}

}  // namespace

void refuse_transaction_files(std::string_view folder, std::string_view path) {
  for (std::string parent = parent_path(path); parent.size() > folder.size(); parent = parent_path(parent)) {
    if (is_transaction_folder(file_name(parent))) {
      throw Error{{.message = fmt::format("cannot read {}: its folder {} belongs to a Hive ACID (transactional) table, "
                                          "and only Hive's metastore knows which of those rows count",
                                          quote(folder), quote(file_name(parent))),
                   .hint = "in Hive, copy the rows to a table that is not transactional, and read that"}};
    }
  }
}

}  // namespace trotter
