#include "storage/table/serde/printing.hpp"

#include "runtime/error.hpp"
#include "runtime/memory/bytes.hpp"

namespace trotter::tables {
namespace {

/// What `copy_padded` may overwrite.
constexpr size_t slack = 32;

size_t total_size(const Vector& texts) {
  size_t bytes = 0;
  for (const std::string_view text : records_of(texts)) {
    bytes += text.size();
  }
  return bytes;
}

}  // namespace

std::vector<std::string> even_glue(size_t count, std::string_view opening, std::string_view separator,
                                   std::string_view closing) {
  std::vector<std::string> glue(count + 1, std::string{separator});
  glue.back() = closing;
  glue.front() = count > 0 ? std::string{opening} : std::string{opening}.append(closing);
  return glue;
}

Vector join_columns(const Batch& texts, std::span<const std::string> glue, Arena& arena) {
  struct Step {
    const std::string_view* texts;
    std::string_view glue;
  };
  const std::string_view opening = arena.copy(glue[0]);
  const auto steps = arena.allocate_span<Step>(texts.columns.size());
  size_t bytes = opening.size() * texts.rows;
  for (size_t i = 0; i < steps.size(); ++i) {
    steps[i] = {texts[i].values<std::string_view>(), arena.copy(glue[i + 1])};
    bytes += total_size(texts[i]) + glue[i + 1].size() * texts.rows;
  }
  auto* rows = arena.allocate<std::string_view>(texts.rows);
  char* to = arena.allocate(bytes + slack);
  for (size_t row = 0; row < texts.rows; ++row) {
    char* const start = to;
    to = copy_padded(to, opening);
    for (const Step step : steps) {
      to = copy_padded(copy_padded(to, step.texts[row]), step.glue);
    }
    rows[row] = {start, to};
  }
  return {.type = Kind::bytes, .size = texts.rows, .data = rows};
}

Vector join_ranges(const Vector& ranges, const Vector& texts, std::string_view opening, std::string_view separator,
                   std::string_view closing, Arena& arena) {
  auto* rows = arena.allocate<std::string_view>(ranges.size);
  char* to = arena.allocate(total_size(texts) + separator.size() * texts.size +
                            (opening.size() + closing.size()) * ranges.size + slack);
  const auto put = [&](std::string_view glue) { to += glue.copy(to, glue.size()); };
  for (size_t row = 0; row < ranges.size; ++row) {
    char* const start = to;
    const Range range = ranges.range(row);
    put(opening);
    for (uint32_t element = range.start; element < range.end(); ++element) {
      put(element > range.start ? separator : "");
      to = copy_padded(to, texts.text(element));
    }
    put(closing);
    rows[row] = {start, to};
  }
  return {.type = Kind::bytes, .size = ranges.size, .data = rows};
}

Vector spell_nulls(const Vector& texts, const Vector& values, std::string_view marker, Arena& arena) {
  Vector result{.type = Kind::bytes, .size = texts.size, .data = texts.data};
  if (values.nulls) {
    marker = arena.copy(marker);
    auto* spelt = arena.allocate<std::string_view>(texts.size);
    for (size_t row = 0; row < texts.size; ++row) {
      spelt[row] = values.nulls[row] ? marker : texts.text(row);
    }
    result.data = spelt;
  }
  return result;
}

void Objector::object(std::string_view column, std::string_view value, std::string_view fault,
                      std::string_view fix) const {
  const auto describe = [&] {
    return fmt::format("a value of the column '{}' holds {}, so it would not read back as it is: {}", column, fault,
                       quote(value));
  };
  if (unfit_ == Unfit::fail) {
    throw Error{{.message = describe(),
                 .hint = fmt::format("{}. To write it anyway, as Hive does, SET {}=false", fix, check_values_setting)}};
  }
  if (unfit_ == Unfit::warn) {
    warning_.once([&] { return fmt::format("{}. To keep such values whole, {}", describe(), fix); });
  }
}

}  // namespace trotter::tables
