#include "storage/catalog/lookup_key.hpp"

#include <charconv>
#include <cstdint>
#include <optional>

#include "runtime/text/number_text.hpp"
#include "runtime/text/script_text.hpp"
#include "runtime/time/civil.hpp"
#include "udf/hive/time_text.hpp"

namespace trotter {
namespace {

std::optional<int64_t> whole_number(std::string_view text) {
  int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional{number} : std::nullopt;
}

bool is_plain_date(std::string_view text) {
  if (text.size() != 10 || script_text::digits_length(text) != 4 || text[4] != '-' || text[7] != '-') {
    return false;
  }
  const auto part = [&](size_t start, size_t size) {
    return static_cast<int>(whole_number(text.substr(start, size)).value_or(0));
  };
  const int month = part(5, 2);
  const int day = part(8, 2);
  return month >= 1 && month <= 12 && day >= 1 && day <= days_in_month(part(0, 4), month);
}

bool fits_varchar(std::string_view type, std::string_view value) {
  constexpr std::string_view head = "varchar(";
  return type.starts_with(head) &&
         std::ssize(value) <= whole_number(type.substr(head.size(), type.size() - head.size() - 1));
}

/// A string is compared with a number as a DOUBLE, and with a date as a DATE.
std::string text_key(std::string_view value) {
  if (const auto number = parse_java<double>(value)) {
    return number_text(*number + 0.0);
  }
  const auto time = hive::parse_date_or_timestamp(value);
  char day[hive::max_time_text];
  return time ? std::string{day, hive::print_date(day, hive::day_of(*time))} : std::string{value};
}

}  // namespace

std::string lookup_key(std::string_view type, std::string_view value) {
  if (type.ends_with("int")) {
    const auto number = whole_number(value);
    return number ? std::to_string(*number) : "";
  }
  if (type == "string" || fits_varchar(type, value)) {
    return text_key(value);
  }
  return std::string{type == "date" && is_plain_date(value) ? value : ""};
}

std::vector<std::string> keys_to_search(std::string_view type, std::span<const std::string> values) {
  std::vector<std::string> keys{""};
  for (const std::string& value : values) {
    if (keys.emplace_back(lookup_key(type, value)).empty()) {
      return {};
    }
  }
  return keys;
}

}  // namespace trotter
