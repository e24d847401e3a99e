#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <map>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "runtime/error.hpp"
#include "runtime/vector/builder.hpp"
#include "udf/collection/bag_vectors.hpp"
#include "udf/collection/bloom_filter.hpp"
#include "udf/collection/window.hpp"

namespace trotter {
namespace {

/// Lists of whole doubles, so that their sums are exact in any order. Some lists are short and some long.
Vector random_lists(Arena& arena) {
  std::mt19937 random{7};
  VectorBuilder lists{Type::list(Kind::float64), arena};
  for (const int size : {0, 1, 300, 5, 0, 9, 150, 8, 2}) {
    for (int i = 0; i < size; ++i) {
      if (random() % 5 == 0) {
        lists.child().append_null();
      } else {
        lists.child().append(static_cast<double>(random() % 60));
      }
    }
    lists.end_row();
  }
  return lists.finish();
}

std::optional<double> number_at(const Vector& numbers, size_t row) {
  return numbers.is_null(row) ? std::nullopt : std::optional{numbers.values<double>()[row]};
}

TEST_CASE("a window aggregate is that of the frame's own values", "[window]") {
  const int64_t before = GENERATE(window::Frame::unbounded, 0, 2, 100, -3);
  const int64_t after = GENERATE(window::Frame::unbounded, 0, 70, -2);
  CAPTURE(before, after);
  Arena arena;
  const Vector lists = random_lists(arena);
  const window::Frames frames = window::row_frames(lists, {before, after}, arena);
  const Vector sums = window::sum(lists.elements(), frames, arena);
  const Vector least = window::minimum(lists.elements(), frames, arena);
  const Vector counts = window::count(lists.elements(), frames, arena);

  for (size_t row = 0; row < lists.size; ++row) {
    const Range list = lists.range(row);
    for (int64_t element = list.start; element < list.end(); ++element) {
      std::vector<double> frame;
      for (int64_t other = list.start; other < list.end(); ++other) {
        if (other >= element - before && other <= element + after && !lists.elements().is_null(other)) {
          frame.push_back(*number_at(lists.elements(), other));
        }
      }
      CAPTURE(element);
      REQUIRE(counts.values<int64_t>()[element] == std::ssize(frame));
      REQUIRE(number_at(sums, element) == std::ranges::fold_left_first(frame, std::plus{}));
      REQUIRE(number_at(least, element) == std::ranges::fold_left_first(frame, std::ranges::min));
    }
  }
}

TEST_CASE("a group has all the equal elements of one list, in order", "[bags]") {
  Arena arena;
  const Vector lists = random_lists(arena);
  const Groups groups = group_elements(lists, lists.elements(), arena);

  for (size_t row = 0; row < lists.size; ++row) {
    std::map<std::optional<double>, std::vector<uint32_t>> expected;
    for (uint32_t element = lists.range(row).start; element < lists.range(row).end(); ++element) {
      expected[number_at(lists.elements(), element)].push_back(element);
    }
    REQUIRE(groups.rows[row].size == expected.size());
    for (uint32_t group = groups.rows[row].start; group < groups.rows[row].end(); ++group) {
      CHECK(std::ranges::equal(groups.members_of(group), expected[number_at(lists.elements(), groups.first(group))]));
    }
  }
}

TEST_CASE("the Jenkins hash gives the values that its author published", "[bloom]") {
  CHECK(jenkins_hash("", 0) == 0xdeadbeef);
  CHECK(jenkins_hash("Four score and seven years ago", 0) == 0x17770551);
  CHECK(jenkins_hash("Four score and seven years ago", 1) == 0xcd628161);
}

TEST_CASE("a stored Bloom filter passes its own keys and few others", "[bloom]") {
  Arena arena;
  BloomFilter built{GENERATE(BloomFilter::Hash::jenkins, BloomFilter::Hash::murmur), 7, 9586, arena};
  for (int key = 0; key < 1000; ++key) {
    built.add(std::to_string(key));
  }
  const std::string file = std::string{built.stored()} + '\n';
  const BloomFilter read{file};
  int own = 0;
  int others = 0;
  for (int key = 0; key < 2000; ++key) {
    (key < 1000 ? own : others) += read.may_contain(std::to_string(key));
  }

  CHECK(own == 1000);
  CHECK(others < 30);
  CHECK_THROWS_AS(BloomFilter{std::string_view{file}.substr(0, 100)}, Error);
}

}  // namespace
}  // namespace trotter
