#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <numeric>
#include <random>

#include "runtime/error.hpp"
#include "runtime/text/value_text.hpp"
#include "runtime/vector/builder.hpp"
#include "runtime/vector/key_sort.hpp"
#include "runtime/vector/row_codec.hpp"
#include "runtime/vector/sort_key.hpp"

namespace trotter {
namespace {

std::string random_text(std::mt19937& random) {
  // Few letters, so that values repeat and share prefixes; and the bytes that keys must escape.
  std::string text(random() % 8 == 0 ? random() % 300 : random() % 4, 'a');
  std::ranges::generate(text, [&] { return "\0\1\2a\xFF"[random() % 5]; });
  return text;
}

void append_random(VectorBuilder& builder, std::mt19937& random) {
  const Type type = builder.type();
  if (random() % 6 == 0) {
    builder.append_null();
  } else if (type == Kind::int32) {
    builder.append(static_cast<int32_t>(random() % 7) - 3);
  } else if (type == Kind::float64) {
    builder.append((static_cast<double>(random() % 9) - 4) / 4);
  } else if (type == Kind::bytes) {
    builder.append_copy(random_text(random));
  } else {
    const size_t members = type.is_ranged() ? random() % 4 : type.fields().size();
    for (size_t i = 0; i < members; ++i) {
      append_random(builder.child(type.is_ranged() ? 0 : i), random);
    }
    builder.end_row();
  }
}

Vector random_vector(Type type, size_t rows, std::mt19937& random, Arena& arena) {
  VectorBuilder builder{type, arena};
  while (builder.size() < rows) {
    append_random(builder, random);
  }
  return builder.finish();
}

std::vector<std::string> printed(const Vector& vector) {
  std::vector<std::string> rows;
  for (size_t row = 0; row < vector.size; ++row) {
    ByteBuffer text;
    append_text(vector, row, text);
    rows.emplace_back(vector.is_null(row) ? "null" : text.view());
  }
  return rows;
}

Type nested_type() {
  return Type::bag(
      {{.type = Kind::int32}, {.type = Type::open_tuple(Kind::bytes)}, {.type = Type::bag({{.type = Kind::float64}})}});
}

TEST_CASE("rows come back from their encoding as they were", "[vector]") {
  std::mt19937 random{GENERATE(1U, 2U, 3U)};
  Arena arena;
  const std::vector<Type> types{Kind::bytes, nested_type(), Kind::float64};
  std::vector<Vector> columns;
  for (const Type type : types) {
    columns.push_back(random_vector(type, 200, random, arena));
  }

  std::vector<const char*> cursors;
  for (const std::string_view row : encode_rows({columns, 200}, arena, arena)) {
    cursors.push_back(row.data());
  }
  const Batch decoded = decode_rows(types, cursors, arena);

  for (size_t i = 0; i < types.size(); ++i) {
    CHECK(printed(decoded[i]) == printed(columns[i]));
  }
}

TEST_CASE("taking, compacting and concatenating keep each row's value", "[vector]") {
  std::mt19937 random{GENERATE(4U, 5U, 6U)};
  Arena arena;
  const Vector bags = random_vector(nested_type(), 50, random, arena);
  std::vector<uint32_t> rows(120);
  std::vector<std::string> expected;
  for (uint32_t& row : rows) {
    row = random() % 9 == 0 ? no_row : random() % bags.size;
    expected.push_back(row == no_row ? "null" : printed(bags)[row]);
  }

  const Vector taken = take_or_null(bags, rows, arena);
  const Vector parts[] = {slice(taken, 0, 70, arena), slice(taken, 70, 50, arena)};

  CHECK(printed(taken) == expected);
  CHECK(printed(compact_ranges(taken, arena)) == expected);
  CHECK(printed(concatenate(parts, arena)) == expected);
}

TEST_CASE("sorting by keys agrees with a stable sort of the values", "[vector]") {
  std::mt19937 random{GENERATE(7U, 8U, 9U)};
  Arena arena;
  constexpr uint32_t count = 3000;
  const Vector columns[] = {random_vector(Kind::bytes, count, random, arena),
                            random_vector(Kind::float64, count, random, arena)};
  const auto text = [&](uint32_t row) { return std::pair{!columns[0].is_null(row), columns[0].text(row)}; };
  const auto number = [&](uint32_t row) {
    return std::pair{!columns[1].is_null(row), columns[1].values<double>()[row]};
  };
  std::vector<uint32_t> expected(count);
  std::iota(expected.begin(), expected.end(), 0);
  std::ranges::stable_sort(
      expected, [&](uint32_t a, uint32_t b) { return std::pair{text(b), number(a)} < std::pair{text(a), number(b)}; });

  const SortOrder orders[] = {{.descending = true}};
  const Range all{0, count};

  CHECK(std::ranges::equal(sort_within_ranges({&all, 1}, sort_keys({columns, count}, orders, arena), arena), expected));
}

TEST_CASE("decimals have equal keys when their values are equal, and otherwise keys in order", "[vector]") {
  Arena arena;
  VectorBuilder builder{Kind::big_decimal, arena};
  for (const std::string_view text : {"-1E+3", "-9.5", "-0.01", "0", "1E-8", "0.5", "9.99", "10", "10.00", "1E+1"}) {
    builder.append_copy(text);
  }
  const auto keys = sort_keys(builder.finish(), arena);

  CHECK(std::ranges::adjacent_find(keys.first(8), std::greater_equal{}) == keys.begin() + 8);
  CHECK(keys[7] == keys[8]);
  CHECK(keys[7] == keys[9]);
}

TEST_CASE("a budget refuses what would pass its limit, and gets back what is freed", "[memory]") {
  MemoryBudget budget{1 << 20};
  {
    Arena arena{budget};
    arena.allocate(100'000);
    CHECK_THROWS_AS(arena.allocate(1 << 20), Error);
  }
  CHECK(budget.used() == 0);
}

}  // namespace
}  // namespace trotter
