#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/time/zone.hpp"

namespace trotter {

/// A compiled pattern such as `dd/MMM/yyyy:HH:mm:ss Z`, with English names. Any number of threads may use one.
class DatePattern {
 public:
  enum class Syntax : uint8_t {
    /// Joda's DateTimeFormat. All the text must match, and each field must be in range.
    joda,
    /// Java's SimpleDateFormat. Text may follow the match, and a field that is out of range carries into the next.
    java,
  };

  /// What a letter stands for. Where parsed fields disagree, the later one in this list wins.
  enum class Part : uint8_t {
    era,
    century,
    year_of_era,
    year,
    week_year,
    month,
    week,
    day_of_year,
    day,
    weekday,
    halfday,
    hour,
    clock_hour,
    halfday_hour,
    halfday_clock_hour,
    minute,
    second,
    millisecond,
    // These three count weeks that start on Sunday, as Java does in the United States.
    us_week_year,
    us_week,
    us_week_of_month,
    weekday_in_month,
    zone,
  };

  /// How a part is written.
  enum class Form : uint8_t {
    literal,
    number,
    signed_number,
    two_digit_year,
    fraction,
    name,
    offset,
    iso_offset,
    zone_id,
    zone_name,
  };

  struct Element {
    Form form = Form::literal;
    Part part = Part::zone;
    /// How many times the letter is repeated.
    int width = 0;
    int most_digits = 0;
    /// A number comes next, with nothing between.
    bool abutting = false;
    std::string literal;
  };

  struct Parsed {
    /// In the zone that the text names, or else the one it was read in.
    DateTime time;
    /// The text's offset, if it has one.
    std::optional<Zone> offset;
  };

  /// Throws Error if the pattern is malformed. `utc_name`, a literal, is what `z` writes for UTC.
  explicit DatePattern(std::string_view pattern, Syntax syntax = Syntax::joda, std::string_view utc_name = "UTC");

  /// Throws Error if the pattern has a letter that can be written but not read.
  void require_parsable() const;
  /// Reads text as a time in `zone`, unless it gives its own. Nothing if it does not match or there is no such time.
  [[nodiscard]] std::optional<Parsed> parse(std::string_view text, Zone zone) const;

  /// The room that `write` needs.
  [[nodiscard]] size_t room() const { return room_; }
  /// Returns the end of what it wrote. Throws Error if it needs the full name of a zone that has none here.
  char* write(char* out, DateTime time) const;

 private:
  std::string text_;
  Syntax syntax_;
  std::string_view utc_name_;
  std::vector<Element> elements_;
  size_t room_ = 0;
  /// Two-digit years fall in the hundred that starts here.
  int earliest_year_;
};

}  // namespace trotter
