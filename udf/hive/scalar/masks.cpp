// Hiding some or all of a value.

#include <utf8proc.h>

#include <algorithm>

#include "runtime/error.hpp"
#include "runtime/text/number_text.hpp"
#include "udf/hive/scalar/characters.hpp"
#include "udf/hive/scalar/forms.hpp"
#include "udf/string/digest.hpp"

namespace trotter::hive {
namespace {

/// As an option, it leaves that kind of character or that field as it is.
constexpr int32_t unchanged = -1;

/// Which characters or digits are hidden.
enum class Hidden : uint8_t { all, first, last, but_first, but_last };

/// Reads the constant arguments after the first, in turn.
class Options {
 public:
  explicit Options(const Call& call) : call_{call} {}

  /// A character may be given as text, or by its code.
  int32_t character(int32_t otherwise) {
    return next(otherwise, [](Text text) { return static_cast<int32_t>(utf8::take_character(text)); });
  }

  /// One that is out of range gives `otherwise` too.
  int32_t number(int32_t otherwise, int32_t least = INT32_MIN, int32_t most = INT32_MAX) {
    const int32_t value = next(otherwise, [&](Text text) {
      const auto parsed = parse_java<int32_t>(text);
      if (!parsed) {
        fail("'{}' needs a number where it has {}", call_.name, quote(text));
      }
      return *parsed;
    });
    return value < least || value > most ? otherwise : value;
  }

 private:
  template <class Read>
  int32_t next(int32_t otherwise, Read read) {
    if (++position_ >= call_.arguments.size()) {
      return otherwise;
    }
    const Argument& argument = call_.arguments[position_];
    if (!argument.constant) {
      fail("argument {} of '{}' must be a constant", position_ + 1, call_.name);
    }
    const Text text = constant_text(argument).value_or("");
    return text.empty() ? static_cast<int32_t>(constant_integer(argument).value_or(otherwise)) : read(text);
  }

  const Call& call_;
  size_t position_ = 0;
};

class Mask {
 public:
  Mask(Hidden hidden, Options options)
      : hidden_{hidden},
        count_{hidden == Hidden::all ? 0UZ : std::max(options.number(4), 0)},
        upper_{options.character('X')},
        lower_{options.character('x')},
        digit_{options.character('n')},
        other_{options.character(unchanged)},
        number_{options.number(1, 0, 9)},
        day_{options.number(1, unchanged, 31)},
        month_{options.number(0, unchanged, 11)},
        year_{options.number(0)} {}

  Text hide_text(Text text, Arena& arena) const {
    const size_t size = character_count(text);
    size_t place = 0;
    return map_characters(text, arena, [&](char32_t character) {
      const utf8proc_category_t category = utf8proc_category(static_cast<int32_t>(character));
      const char32_t cover = category == UTF8PROC_CATEGORY_LU   ? upper_
                             : category == UTF8PROC_CATEGORY_LL ? lower_
                             : category == UTF8PROC_CATEGORY_ND ? digit_
                                                                : other_;
      return hides(place++, size) && cover <= 0x10FFFF ? cover : character;
    });
  }

  /// It may wrap. Zero has no digits to hide.
  [[nodiscard]] int64_t hide_number(int64_t number) const {
    char room[max_number_text];
    const Text digits = Text{room, print_number(room, number)}.substr(number <= 0);
    uint64_t result = 0;
    for (size_t place = 0; place < digits.size(); ++place) {
      result = result * 10 + (hides(place, digits.size()) ? number_ : digits[place] - '0');
    }
    return static_cast<int64_t>(number < 0 ? -result : result);
  }

  /// The options count months from 0, and years from 1900.
  [[nodiscard]] int32_t hide_date(int32_t days) const {
    const CivilDate date = civil_from_days(days);
    return static_cast<int32_t>(days_from_civil({.year = year_ == unchanged ? date.year : year_ % max_year + 1900,
                                                 .month = month_ == unchanged ? date.month : month_ + 1,
                                                 .day = day_ == unchanged ? date.day : std::max(day_, 1)}));
  }

 private:
  [[nodiscard]] bool hides(size_t place, size_t size) const {
    const bool from_start = hidden_ == Hidden::first || hidden_ == Hidden::but_first;
    const bool counted = from_start ? place < count_ : place + count_ >= size;
    return counted == (hidden_ == Hidden::first || hidden_ == Hidden::last);
  }

  Hidden hidden_;
  size_t count_;
  int32_t upper_;
  int32_t lower_;
  int32_t digit_;
  int32_t other_;
  int32_t number_;
  int32_t day_;
  int32_t month_;
  int32_t year_;
};

Type masked_type(const Call& call) {
  if (call.arguments.empty() || call.arguments[0].type.is_nested()) {
    refuse_arguments(call, "a value that is not a collection, then constant options");
  }
  return call.arguments[0].type;
}

/// A value that cannot be masked is hidden altogether.
BoundFunction bind_null(Type type) {
  return bind_constant(Value{type});
}

Overload masking(Hidden hidden) {
  return {.bind = [hidden](const Call& call) {
    const Type type = masked_type(call);
    const Mask mask{hidden, Options{call}};
    const auto hide_text = [mask](Text text, Arena& arena) { return mask.hide_text(text, arena); };
    const auto hide_number = [mask](int64_t number) { return mask.hide_number(number); };
    const auto hide_date = [mask](Date date) { return Date{mask.hide_date(date.value)}; };
    return casting_result(is_text(type)           ? bind_rows(hide_text)
                          : is_integral(type)     ? bind_rows(hide_number)
                          : type == Meaning::date ? bind_rows(hide_date)
                                                  : bind_null(type),
                          type);
  }};
}

BoundFunction bind_mask_hash(const Call& call) {
  const Type type = masked_type(call);
  return is_text(type) ? bind_hex_digest("MD5") : bind_null(type);
}

}  // namespace

void register_masks(FunctionRegistry& registry) {
  registry.add({.hive = "mask",
                .usage = "value[, upper, lower, digit, other, number, day, month, year]",
                .summary = "Hides a string's letters and digits, an integer's digits or a date's fields. Other types "
                           "give NULL. Each option says what to put in, or with -1 to leave that part.",
                .example = "'Flat 12b'",
                .gives = "Xxxx nnx"},
               {masking(Hidden::all)});
  const auto add = [&](Text name, Text summary, Text gives, Hidden hidden) {
    registry.add({.hive = name,
                  .usage = "value[, count, option, ...]",
                  .summary = summary,
                  .example = "'1234-5678', 3",
                  .gives = gives},
                 {masking(hidden)});
  };
  add("mask_first_n", "As mask, for the first characters only: by default four.", "nnn4-5678", Hidden::first);
  add("mask_last_n", "As mask, for the last characters only: by default four.", "1234-5nnn", Hidden::last);
  add("mask_show_first_n", "As mask, but for the first characters: by default four.", "123n-nnnn", Hidden::but_first);
  add("mask_show_last_n", "As mask, but for the last characters: by default four.", "nnnn-n678", Hidden::but_last);
  registry.add({.hive = "mask_hash",
                .usage = "value",
                .summary = "The MD5 digest of a string, in hexadecimal. Other types give NULL.",
                .example = "'abc'",
                .gives = "900150983cd24fb0d6963f7d28e17f72"},
               {{.bind = bind_mask_hash}});
}

}  // namespace trotter::hive
