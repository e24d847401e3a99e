#include "runtime/time/pattern.hpp"

#include <algorithm>
#include <span>

#include "runtime/error.hpp"
#include "runtime/time/pattern_names.hpp"

namespace trotter {
namespace {

using namespace patterns;

struct Letter {
  char letter;
  Part part;
  Form form = Form::number;
  int most_digits = 2;
};

constexpr int any_digits = 9;

constexpr Letter shared_letters[] = {
    {'G', Part::era, Form::name},
    {'M', Part::month},
    {'D', Part::day_of_year, Form::number, 3},
    {'d', Part::day},
    {'E', Part::weekday, Form::name},
    {'a', Part::halfday, Form::name},
    {'H', Part::hour},
    {'k', Part::clock_hour},
    {'K', Part::halfday_hour},
    {'h', Part::halfday_clock_hour},
    {'m', Part::minute},
    {'s', Part::second},
    {'z', Part::zone, Form::zone_name},
    {'Z', Part::zone, Form::offset},
};

constexpr Letter joda_letters[] = {
    {'C', Part::century, Form::signed_number, 1},
    {'Y', Part::year_of_era, Form::number, any_digits},
    {'y', Part::year, Form::signed_number, any_digits},
    {'x', Part::week_year, Form::signed_number, any_digits},
    {'w', Part::week},
    {'e', Part::weekday, Form::number, 1},
    {'S', Part::millisecond, Form::fraction, 1},
};

constexpr Letter java_letters[] = {
    {'y', Part::year_of_era}, {'Y', Part::us_week_year},     {'L', Part::month},
    {'w', Part::us_week},     {'W', Part::us_week_of_month}, {'F', Part::weekday_in_month},
    {'u', Part::weekday},     {'S', Part::millisecond},      {'X', Part::zone, Form::iso_offset},
};

const Letter* find_letter(char letter, Syntax syntax) {
  using Letters = std::span<const Letter>;
  for (const auto letters : {Letters{shared_letters}, syntax == Syntax::joda ? Letters{joda_letters} : java_letters}) {
    if (const auto found = std::ranges::find(letters, letter, &Letter::letter); found != letters.end()) {
      return &*found;
    }
  }
  return nullptr;
}

bool is_year(Part part) {
  return part == Part::year || part == Part::year_of_era || part == Part::week_year || part == Part::us_week_year;
}

bool is_numeric(const Element& element) {
  return element.form >= Form::number && element.form <= Form::fraction;
}

Element element_for(const Letter& letter, int width, Syntax syntax) {
  Element element{.form = letter.form,
                  .part = letter.part,
                  .width = width,
                  .most_digits = syntax == Syntax::java ? any_digits : std::max(letter.most_digits, width)};
  if (letter.part == Part::month && width >= 3) {
    element.form = Form::name;
  } else if (is_year(letter.part) && width == 2) {
    element.form = Form::two_digit_year;
    element.part = letter.part == Part::year_of_era && syntax == Syntax::joda ? Part::year : letter.part;
  } else if (letter.form == Form::offset && syntax == Syntax::java) {
    element.width = 1;
  } else if (letter.form == Form::offset && width >= 3) {
    element.form = Form::zone_id;
  }
  return element;
}

std::vector<Element> split(std::string_view pattern, Syntax syntax) {
  std::vector<Element> elements;
  bool quoted = false;
  for (size_t at = 0; at < pattern.size();) {
    const char c = pattern[at];
    const bool doubled_quote = pattern.substr(at, 2) == "''";
    if (c == '\'' && !doubled_quote) {
      quoted = !quoted;
      ++at;
    } else if (quoted || (c | ' ') < 'a' || (c | ' ') > 'z') {
      if (elements.empty() || elements.back().form != Form::literal) {
        elements.emplace_back();
      }
      elements.back().literal += c;
      at += 1 + doubled_quote;
    } else if (const Letter* letter = find_letter(c, syntax)) {
      const size_t end = std::min(pattern.find_first_not_of(c, at), pattern.size());
      elements.push_back(element_for(*letter, static_cast<int>(end - at), syntax));
      at = end;
    } else {
      throw Error{Diagnostic{
          .message = fmt::format("the date pattern {} has the letter '{}', which means nothing", quote(pattern), c),
          .hint = fmt::format("to have the letter itself, put it in quotes: \\'{}\\'", c)}};
    }
  }
  if (quoted && syntax == Syntax::java) {
    fail("the date pattern {} has a quote that is not closed", quote(pattern));
  }
  return elements;
}

}  // namespace

DatePattern::DatePattern(std::string_view pattern, Syntax syntax, std::string_view utc_name)
    : text_{pattern},
      syntax_{syntax},
      utc_name_{utc_name},
      elements_{split(pattern, syntax)},
      earliest_year_{civil_time(current_millis()).date.year - 80} {
  if (elements_.empty() && syntax == Syntax::joda) {
    fail("a date pattern cannot be empty");
  }
  constexpr size_t longest_word = 40;
  constexpr int most_readable_digits = 18;
  for (size_t i = 0; i < elements_.size(); ++i) {
    Element& element = elements_[i];
    element.abutting = i + 1 < elements_.size() && is_numeric(elements_[i + 1]);
    if (element.abutting && (syntax == Syntax::java || is_year(element.part))) {
      element.most_digits = element.width;
    }
    element.most_digits = std::min(element.most_digits, most_readable_digits);
    room_ += element.form == Form::literal ? element.literal.size() : element.width + longest_word;
  }
}

void DatePattern::require_parsable() const {
  for (const Element& element : elements_) {
    if (element.form == Form::zone_name && element.width >= 4 && syntax_ == Syntax::joda) {
      fail("the date pattern {} cannot be used for reading, because of 'zzzz'", quote(text_));
    }
    if (element.part == Part::us_week_of_month || element.part == Part::weekday_in_month) {
      fail("reading dates with 'W' or 'F', as in the pattern {}, is not supported", quote(text_));
    }
  }
}

}  // namespace trotter
