#include "udf/hive/scalar/times.hpp"

namespace trotter::hive {
namespace {

Vector read_dates(const Vector& texts, Arena& arena) {
  return map_values(texts, Date::type(), arena, [](Text text) { return parse_leading_date(text); });
}

Vector read_timestamps(const Vector& texts, Arena& arena) {
  return map_values(texts, Timestamp::type(), arena, [](Text text) {
    return parse_timestamp(text)
        .or_else([&] { return parse_leading_date(text).transform(midnight_of); })
        .transform([](Wide time) { return Int128{time}; });
  });
}

}  // namespace

Overload reading_text(Overload overload) {
  overload.bind = [bind = std::move(overload.bind), wanted = overload.parameters.value()](const Call& call) {
    BoundFunction bound = bind(call);
    bound.parameters = wanted;
    for (size_t i = 0; i < wanted.size(); ++i) {
      if (is_time(wanted[i]) && is_text(call.arguments[i].type)) {
        convert_argument(bound, i, Kind::string, wanted[i] == Meaning::date ? read_dates : read_timestamps);
      }
    }
    return bound;
  };
  return overload;
}

Text date_text(int32_t days, Arena& arena) {
  char text[max_time_text];
  return arena.copy({text, print_date(text, days)});
}

}  // namespace trotter::hive
