#pragma once

#include <array>
#include <span>
#include <string_view>

#include "runtime/time/pattern.hpp"

// What compiling, reading and writing with a pattern have in common.

namespace trotter::patterns {

using Element = DatePattern::Element;
using Form = DatePattern::Form;
using Part = DatePattern::Part;
using Syntax = DatePattern::Syntax;

/// The names of a part's values, in order from the value `first`.
struct PartNames {
  std::span<const std::string_view> names;
  int first;
};

inline PartNames names_of(Part part) {
  static constexpr std::array<std::string_view, 2> eras = {"BC", "AD"};
  static constexpr std::array<std::string_view, 2> halfdays = {"AM", "PM"};
  switch (part) {
    case Part::month: return {month_names, 1};
    case Part::weekday: return {weekday_names, 1};
    case Part::era: return {eras, 0};
    default: return {halfdays, 0};
  }
}

struct ZoneName {
  std::string_view abbreviation;
  int hours;
  std::string_view full_name;
  /// The zone that Joda reads the abbreviation as, if it reads it at all.
  std::string_view id;
};

inline constexpr std::array<ZoneName, 16> zone_names = {{
    {"UTC", 0, "Coordinated Universal Time", "UTC"},
    {"GMT", 0, "Greenwich Mean Time", "UTC"},
    {"UT", 0, "Universal Time", "UTC"},
    {"EST", -5, "Eastern Standard Time", "America/New_York"},
    {"EDT", -4, "Eastern Daylight Time", "America/New_York"},
    {"CST", -6, "Central Standard Time", "America/Chicago"},
    {"CDT", -5, "Central Daylight Time", "America/Chicago"},
    {"MST", -7, "Mountain Standard Time", "America/Denver"},
    {"MDT", -6, "Mountain Daylight Time", "America/Denver"},
    {"PST", -8, "Pacific Standard Time", "America/Los_Angeles"},
    {"PDT", -7, "Pacific Daylight Time", "America/Los_Angeles"},
    {"BST", 1, "British Summer Time"},
    {"CET", 1, "Central European Time"},
    {"CEST", 2, "Central European Summer Time"},
    {"EET", 2, "Eastern European Time"},
    {"EEST", 3, "Eastern European Summer Time"},
}};

/// The Sunday that starts the week, as the United States counts them, in which a day falls.
constexpr int64_t start_of_us_week(int64_t days) {
  return days - weekday(days) % 7;
}

}  // namespace trotter::patterns
