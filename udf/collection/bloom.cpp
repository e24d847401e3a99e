#include <algorithm>
#include <cmath>
#include <mutex>
#include <numbers>

#include "runtime/error.hpp"
#include "runtime/file_system.hpp"
#include "runtime/text/number_text.hpp"
#include "runtime/text/value_text.hpp"
#include "udf/collection/bag_types.hpp"
#include "udf/collection/bag_vectors.hpp"
#include "udf/collection/bloom_filter.hpp"
#include "udf/registry.hpp"

namespace trotter {
namespace {

/// A key is the text of a tuple, or of its field if it has only one.
Vector key_texts(const Vector& tuples, Arena& arena) {
  if (tuples.type == Kind::tuple) {
    return to_text(tuples.fields().size() == 1 ? tuples.fields()[0] : tuples, arena);
  }
  const Vector texts[] = {to_text(tuples, arena), to_text(tuple_field(tuples, 0, arena), arena)};
  return choose_columns({texts, tuples.size}, arena, [&](size_t row) { return tuples.range(row).size == 1; });
}

struct FilterSize {
  int32_t bits;
  int32_t hashes;
};

/// From the options `(hash, 'fixed', bits, hashes)` or `(hash, keys, false_positive_rate)`.
FilterSize filter_size(const Call& call) {
  if (call.options.size() == 4) {
    const FilterSize size{int_option(call, 2, 0), int_option(call, 3, 0)};
    if (size.bits < 1 || size.hashes < 1 || size.hashes > BloomFilter::most_hashes) {
      fail("{} needs at least one bit, and from 1 to {} hashes", call.name, BloomFilter::most_hashes);
    }
    return size;
  }
  const int32_t keys = int_option(call, 1, 0);
  const double rate = parse_java<float>(call.options[2]).value_or(0);
  if (keys < 1 || !(rate > 0 && rate < 1)) {
    fail("{} needs a positive number of keys, and a false-positive rate between 0 and 1", call.name);
  }
  constexpr double ln2 = std::numbers::ln2;
  const int32_t bits = std::max(java_cast<int32_t>(-(keys * std::log(rate)) / (ln2 * ln2)), 1);
  return {bits, std::max(java_cast<int32_t>(0.7 * bits / keys), 1)};
}

Vector build_filters(const Vector& given, BloomFilter::Hash hash, FilterSize size, Arena& arena) {
  const Vector bags = compact_ranges(given, arena);
  const Vector keys = key_texts(bags.elements(), arena);
  return tabulate(Kind::bytes, bags.size, nullptr, arena, [&](size_t row) {
    BloomFilter filter{hash, size.hashes, size.bits, arena};
    for (uint32_t key = bags.range(row).start; key < bags.range(row).end(); ++key) {
      if (!keys.is_null(key)) {
        filter.add(keys.text(key));
      }
    }
    return filter.stored();
  });
}

BoundFunction bind_build_bloom(const Call& call) {
  check_counts(call, 1, 1, 4);
  const std::string name = word_option(call, 0, "");
  if (call.options.size() < 3 || !(name.contains("jenkins") || name.contains("murmur"))) {
    fail("{} must be defined with 'jenkins' or 'murmur', the number of keys and a false-positive rate", call.name);
  }
  const auto hash = name.contains("jenkins") ? BloomFilter::Hash::jenkins : BloomFilter::Hash::murmur;
  const FilterSize size = filter_size(call);
  return {
      .result = {.type = Kind::bytes},
      .kernel = [=](const Batch& arguments, Arena& arena) { return build_filters(arguments[0], hash, size, arena); },
      .parameters = {bag_parameter(call, 0)}};
}

/// The filter in a folder that STORE wrote. It is read on first use, since the same script may have yet to store it.
class StoredFilter {
 public:
  StoredFilter(FileSystem* files, std::string folder) : files_{files}, folder_{std::move(folder)} {}

  const BloomFilter& get() {
    const std::scoped_lock lock{mutex_};
    if (!filter_) {
      read();
    }
    return *filter_;
  }

 private:
  void read() {
    const auto entries = files_->list(folder_);
    const auto part = std::ranges::find_if(
        entries, [](const FolderEntry& entry) { return entry.name.starts_with("part") && entry.status.size > 0; });
    if (part == entries.end()) {
      fail("{} has no part file with a Bloom filter in it", folder_);
    }
    const std::string path = folder_ + '/' + part->name;
    bytes_.resize(part->status.size);
    bytes_.resize(files_->open(path)->read_at(0, bytes_));
    try {
      filter_.emplace(bytes_);
    } catch (const Error& error) {
      fail("{}: {}", path, error.what());
    }
  }

  FileSystem* files_;
  std::string folder_;
  std::mutex mutex_;
  std::string bytes_;
  std::optional<BloomFilter> filter_;
};

Vector test_stored_filter(const BloomFilter& filter, const Batch& arguments, Arena& arena) {
  const Vector keys = key_texts(tuples_of(arguments.columns, arena), arena);
  return tabulate(Kind::boolean, keys.size, nullptr, arena,
                  [&](size_t row) { return !keys.is_null(row) && filter.may_contain(keys.text(row)); });
}

Vector test_given_filters(const Batch& arguments, Arena& arena) {
  const Vector& filters = arguments[0];
  const Vector keys = key_texts(tuples_of(arguments.columns.subspan(1), arena), arena);
  return tabulate(Kind::boolean, keys.size, filters.nulls, arena, [&](size_t row) {
    return !filters.is_null(row) && !keys.is_null(row) && BloomFilter{filters.text(row)}.may_contain(keys.text(row));
  });
}

BoundFunction bind_bloom(const Call& call) {
  check_counts(call, call.options.empty() ? 2 : 1, any_number, 1);
  if (call.options.empty()) {
    if (!call.arguments[0].type.is_untyped()) {
      fail("{} must be defined with a filter's folder, or be given a filter as its first argument", call.name);
    }
    return {.result = {.type = Kind::boolean}, .kernel = test_given_filters, .parameters = {Kind::bytes}};
  }
  // The binder has made the path absolute.
  const auto filter = std::make_shared<StoredFilter>(call.environment->files, call.options[0]);
  return {.result = {.type = Kind::boolean},
          .kernel = [filter](const Batch& arguments,
                             Arena& arena) { return test_stored_filter(filter->get(), arguments, arena); },
          // This keeps a call with a constant key from reading the file while the script is bound.
          .deterministic = false};
}

}  // namespace

void register_bloom_functions(FunctionRegistry& registry) {
  registry.add({.pig = "BuildBloom",
                .usage = "bag",
                .summary = "Makes a Bloom filter of a bag's tuples; define it with `(hash, keys, false_positive_rate)` "
                           "or `(hash, 'fixed', bits, hashes)`.",
                .example_options = "'jenkins', '100', '0.01'",
                .example = "{('ash'), ('oak')}",
                .gives = "*"},
               {{.bind = bind_build_bloom}});
  registry.add({.pig = "Bloom",
                .usage = "[filter, ]key, ...",
                .summary = "Tells whether a key may be in a Bloom filter: the one stored in the folder that it is "
                           "defined with, or else its first argument.",
                .example = "null, 'ash'",
                .gives = ""},
               {{.bind = bind_bloom}});
}

}  // namespace trotter
