#include "lang/hive/syntax/grammar/config.hpp"

/// Lists of keys, and what follows OVER.
namespace trotter::hive::grammar {
namespace {

using namespace ast;
using Side = FrameBound::Side;

constexpr Ahead keys_ahead{opens_keys};
constexpr Ahead base_ahead{[](Iterator at) { return is_bare_alias(at) && !is_any_of(*at, {"ROWS", "RANGE"}); }};

constexpr auto list_of(const auto& item) {
  return (keys_ahead > "("_t > item[collect] % ","_t > ")"_t) | item[collect] % ","_t;
}

}  // namespace

constexpr x3::rule<struct SortKeyId, SortKey> sort_key{"sort key"};
constexpr x3::rule<struct FrameBoundId, FrameBound> frame_bound{"bound"};
constexpr x3::rule<struct FrameId, Frame> frame{"frame"};

// clang-format off
constexpr auto keys_def = list_of(expression);
constexpr auto sort_keys_def = list_of(sort_key);

constexpr auto sort_key_def =
    expression[to(&SortKey::expr)] >> -("ASC"_t | "DESC"_t[set(&SortKey::descending, true)])
    >> -("NULLS FIRST"_quiet[set(&SortKey::nulls_first, true)] | "NULLS LAST"_quiet[set(&SortKey::nulls_first, false)]);

constexpr auto frame_bound_def =
      "CURRENT ROW"_t
    | (("UNBOUNDED"_t | count[to(&FrameBound::distance)])
       > ("PRECEDING"_t[set(&FrameBound::side, Side::preceding)] | "FOLLOWING"_t[set(&FrameBound::side, Side::following)]));

constexpr auto frame_def = spanned(
    ("ROWS"_t | "RANGE"_t[set(&Frame::is_range, true)])
    > ( ("BETWEEN"_t > frame_bound[to(&Frame::start)] > "AND"_t > frame_bound[to(&Frame::end)])
      | frame_bound[to(&Frame::start)]));

constexpr auto window_def = spanned(
      ("("_t > -(base_ahead > name[to(&Window::base)])
       > ( ("CLUSTER BY"_quiet > keys[cluster(&Window::partition_by, &Window::order_by)])
         | ( -(("PARTITION BY"_t | "DISTRIBUTE BY"_quiet) > keys[to(&Window::partition_by)])
           > -(("ORDER BY"_t | "SORT BY"_quiet) > sort_keys[to(&Window::order_by)])))
       > -frame[to(&Window::frame)] > ")"_t)
    | name[to(&Window::base)]);
// clang-format on

BOOST_SPIRIT_DEFINE(keys, sort_keys, sort_key, frame_bound, frame, window)

BOOST_SPIRIT_INSTANTIATE(decltype(keys), Iterator, Context)
BOOST_SPIRIT_INSTANTIATE(decltype(sort_keys), Iterator, Context)
BOOST_SPIRIT_INSTANTIATE(decltype(window), Iterator, Context)

}  // namespace trotter::hive::grammar
