#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "udf/function.hpp"

namespace trotter {

/// Remembers what `compile` made of an argument's texts, for one copy of a kernel.
template <auto compile>
class TextCache {
 public:
  using Compiled = decltype(compile(std::string_view{}));

  /// A constant argument is compiled now, so that a mistake in it is found before any work starts.
  explicit TextCache(const Argument& argument) {
    if (argument.constant && !argument.constant->is_null() && argument.type == Kind::string) {
      get(argument.constant->as<std::string_view>());
    }
  }

  /// The result lasts until the next call.
  const Compiled& get(std::string_view text) {
    if (latest_ >= entries_.size() || entries_[latest_].first != text) [[unlikely]] {
      latest_ = find_or_add(text);
    }
    return entries_[latest_].second;
  }

 private:
  static constexpr size_t most_entries = 1024;

  size_t find_or_add(std::string_view text) {
    if (const auto known = positions_.find(text); known != positions_.end()) {
      return known->second;
    }
    if (entries_.size() == most_entries) {
      entries_.clear();
      positions_.clear();
    }
    entries_.emplace_back(text, compile(text));
    return positions_[std::string{text}] = entries_.size() - 1;
  }

  std::vector<std::pair<std::string, Compiled>> entries_;
  std::map<std::string, size_t, std::less<>> positions_;
  size_t latest_ = 0;
};

}  // namespace trotter
