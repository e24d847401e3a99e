// ngrams and context_ngrams. Hive estimates the frequencies; these count them.

#include <algorithm>

#include "runtime/error.hpp"
#include "runtime/vector/key_sort.hpp"
#include "runtime/vector/sort_key.hpp"
#include "udf/collection/bag_types.hpp"
#include "udf/collection/bag_vectors.hpp"
#include "udf/hive/aggregate/parts.hpp"
#include "udf/hive/types.hpp"

namespace trotter::hive {
namespace {

/// The words that a run must have, with nothing for each that may be any word, and is counted.
using Pattern = std::vector<std::optional<std::string>>;

Type words_type() {
  return Type::array(Kind::string);
}

Type result_type() {
  return Type::array(Type::tuple({{"ngram", words_type()}, {"estfrequency", Kind::float64}}));
}

class Ngrams final : public WrappingAggregator {
 public:
  Ngrams(Pattern pattern, size_t most)
      : WrappingAggregator{make_tally(words_type())}, pattern_{std::move(pattern)}, most_{most} {}

  void update(States states, const Batch& arguments, Arena& heap, Arena& scratch) const override {
    const Vector texts = compact_ranges(arguments[0], scratch);
    const bool nested = texts.elements().type == Kind::list;
    const Vector sentences = nested ? compact_ranges(texts.elements(), scratch) : texts;
    const States owners = nested ? take(states, element_owners(texts, scratch), scratch) : states;
    const Vector& words = sentences.elements();

    Picks runs{words.size, words.size, scratch};
    auto* sentence_of = scratch.allocate<uint32_t>(words.size);
    size_t count = 0;
    for (uint32_t sentence = 0; sentence < sentences.size; ++sentence) {
      const Range range = sentences.range(sentence);
      for (uint32_t start = range.start; start + pattern_.size() <= range.end(); ++start) {
        if (pick_run(words, start, runs)) {
          sentence_of[count++] = sentence;
        }
      }
    }
    if (count > 0) {
      const Vector found = ranged_vector(words_type(), runs.ranges().first(count), nullptr,
                                         take(words, runs.elements(), scratch), scratch);
      inner().update(take(owners, {sentence_of, count}, scratch), {{&found, 1}, count}, heap, scratch);
    }
  }

  Vector finish(States states, Arena& scratch) const override {
    const Vector tallies = inner().finish(states, scratch);
    const Vector& runs = tallies.elements().fields()[0];
    const Vector& counts = tallies.elements().fields()[1];
    const Vector keys[] = {counts, runs};
    const SortOrder commonest_first{.descending = true};
    const Rows order = sort_within_ranges({tallies.values<Range>(), tallies.size},
                                          sort_keys({keys, runs.size}, {&commonest_first, 1}, scratch), scratch);
    Picks best{tallies.size, 0, scratch};
    auto* nulls = scratch.allocate<uint8_t>(tallies.size);
    for (size_t row = 0; row < tallies.size; ++row) {
      const Range range = tallies.range(row);
      std::ranges::for_each(order.subspan(range.start, std::min<size_t>(range.size, most_)),
                            [&](uint32_t run) { best.add(run); });
      best.end_row();
      nulls[row] = range.size == 0;
    }
    const Rows kept = best.elements();
    const Vector fields[] = {take(runs, kept, scratch),
                             tabulate(Kind::float64, kept.size(), nullptr, scratch, [&](size_t i) {
                               return static_cast<double>(counts.values<int64_t>()[kept[i]]);
                             })};
    const Vector structs = tuple_vector(result_type().element(), fields, kept.size(), scratch);
    return ranged_vector(result_type(), best.ranges(), nulls, structs, scratch);
  }

 private:
  bool pick_run(const Vector& words, uint32_t start, Picks& runs) const {
    for (size_t i = 0; i < pattern_.size(); ++i) {
      if (words.is_null(start + i) || (pattern_[i] && *pattern_[i] != words.text(start + i))) {
        return false;
      }
    }
    for (uint32_t i = 0; i < pattern_.size(); ++i) {
      if (!pattern_[i]) {
        runs.add(start + i);
      }
    }
    runs.end_row();
    return true;
  }

  Pattern pattern_;
  size_t most_;
};

Pattern any_words(const Call& call) {
  constexpr size_t longest = 100'000;
  return Pattern(std::min(constant_count(call, 1, "length", 1), longest));
}

Pattern context_of(const Call& call) {
  const Argument& context = call.arguments[1];
  Pattern pattern;
  if (context.constant && context.type == Kind::list &&
      (is_text(context.type.element()) || context.type.element() == Meaning::null)) {
    Arena arena;
    const Vector words = compact_ranges(context.constant->repeat(1, arena), arena).elements();
    for (size_t i = 0; i < words.size; ++i) {
      pattern.push_back(words.is_null(i) ? std::nullopt : std::optional<std::string>{words.text(i)});
    }
  }
  if (std::ranges::all_of(pattern, [](const auto& word) { return word.has_value(); })) {
    fail("the context of {} must be a constant array of words, with NULL for each word to find", call.name);
  }
  return pattern;
}

BoundFunction bind_ngrams(Pattern (*pattern_of)(const Call&), const Call& call) {
  check_counts(call, 3, 4);
  const Type type = call.arguments[0].type;
  const Type words = type == Kind::list && type.element() == Kind::list ? type.element() : type;
  if (words != Kind::list || !is_text(words.element())) {
    fail("{} takes an array of strings or of arrays of strings, not {}", call.name, type_name(type));
  }
  return {.result = {.type = result_type()},
          .aggregator = std::make_shared<Ngrams>(pattern_of(call), constant_count(call, 2, "number of results", 1))};
}

}  // namespace

void register_ngrams(FunctionRegistry& registry) {
  registry.add_aggregate({.hive = "ngrams",
                          .usage = "words | sentences, length, count[, precision]",
                          .summary = "The commonest runs of that many words. The counts are exact at any precision.",
                          .example = "array('to', 'be', 'or', 'to', 'be'), 2, 1",
                          .gives = R"([{"ngram":["to","be"],"estfrequency":2.0}])"},
                         {{.bind = std::bind_front(bind_ngrams, any_words)}});
  registry.add_aggregate({.hive = "context_ngrams",
                          .usage = "words | sentences, context, count[, precision]",
                          .summary = "The commonest words that fill the NULLs of an array of words.",
                          .example = "array('to', 'be', 'or', 'to', 'be'), array('to', NULL), 1",
                          .gives = R"([{"ngram":["be"],"estfrequency":2.0}])"},
                         {{.bind = std::bind_front(bind_ngrams, context_of)}});
}

}  // namespace trotter::hive
