#include "runtime/vector/vector.hpp"

#include <algorithm>
#include <memory>
#include <numeric>

#include "runtime/error.hpp"
#include "runtime/memory/bytes.hpp"

namespace trotter {
namespace {

/// Calls `work` with a zero of some type that is as wide as a slot, if the type has slots.
template <class Work>
void with_slot(Type type, Work&& work) {
  switch (type.width()) {
    case 1: return work(uint8_t{});
    case 4: return work(uint32_t{});
    case 8: return work(uint64_t{});
    case 16: return work(WordPair{});
    default: return;
  }
}

/// Moves slots as bytes, since the type that stands in for them is not their own.
template <class Slot>
Slot slot_at(const void* slots, size_t row) {
  return load<Slot>(static_cast<const char*>(slots) + row * sizeof(Slot));
}

template <class Slot, class Make>
const char* make_slots(size_t rows, Arena& arena, Make&& make) {
  char* slots = arena.allocate(rows * sizeof(Slot));
  for (size_t row = 0; row < rows; ++row) {
    store<Slot>(slots + row * sizeof(Slot), make(row));
  }
  return slots;
}

template <class Make>
const Vector* make_vectors(size_t count, Arena& arena, Make&& make) {
  auto* vectors = arena.allocate<Vector>(count);
  for (size_t i = 0; i < count; ++i) {
    std::construct_at(vectors + i, make(i));
  }
  return vectors;
}

/// Gives a tuple the fields that `change` makes of its own.
template <class Change>
void change_fields(Vector& vector, Arena& arena, Change&& change) {
  if (vector.type == Kind::tuple) {
    const auto fields = vector.fields();
    vector.children = make_vectors(fields.size(), arena, [&](size_t i) { return change(fields[i]); });
  }
}

const uint8_t* merge_nulls(const uint8_t* a, const uint8_t* b, size_t rows, Arena& arena) {
  if (a == nullptr || b == nullptr || a == b) {
    return a ? a : b;
  }
  auto* merged = arena.allocate<uint8_t>(rows);
  for (size_t row = 0; row < rows; ++row) {
    merged[row] = a[row] | b[row];
  }
  return merged;
}

uint32_t checked_size(size_t elements) {
  if (elements >= no_row) {
    fail("a bag holds more than 4 billion tuples");
  }
  return elements;
}

}  // namespace

Vector null_vector(Type type, size_t rows, Arena& arena) {
  auto* nulls = arena.allocate<uint8_t>(rows);
  std::fill_n(nulls, rows, 1);
  const auto make_child = [&](size_t i) {
    return null_vector(type.fields()[i].type, type.is_ranged() ? 0 : rows, arena);
  };
  return {.type = type,
          .size = rows,
          .data = arena.allocate_zeroed<char>(rows * type.width()),
          .nulls = nulls,
          .children = make_vectors(type.fields().size(), arena, make_child),
          .constant = true,
          .ascii = true};
}

Vector tuple_vector(Type type, std::span<const Vector> fields, size_t rows, Arena& arena) {
  return {
      .type = type, .size = rows, .children = make_vectors(fields.size(), arena, [&](size_t i) { return fields[i]; })};
}

Vector ranged_vector(Type type, std::span<const Range> ranges, const uint8_t* nulls, const Vector& elements,
                     Arena& arena) {
  return {.type = type,
          .size = ranges.size(),
          .data = ranges.data(),
          .nulls = nulls,
          .children = std::construct_at(arena.allocate<Vector>(1), elements)};
}

Vector with_nulls(const Vector& vector, const uint8_t* nulls, Arena& arena) {
  if (nulls == nullptr || nulls == vector.nulls) {
    return vector;
  }
  Vector out = vector;
  out.constant = false;
  out.nulls = merge_nulls(vector.nulls, nulls, vector.size, arena);
  if (vector.type.is_textual() || vector.type.is_ranged()) {
    with_slot(vector.type, [&]<class Slot>(Slot empty) {
      out.data = make_slots<Slot>(vector.size, arena,
                                  [&](size_t row) { return nulls[row] ? empty : slot_at<Slot>(vector.data, row); });
    });
  }
  change_fields(out, arena, [&](const Vector& field) { return with_nulls(field, nulls, arena); });
  return out;
}

const uint8_t* any_nulls(const Batch& batch, Arena& arena) {
  const uint8_t* nulls = nullptr;
  for (const Vector& column : batch.columns) {
    nulls = merge_nulls(nulls, column.nulls, batch.rows, arena);
  }
  return nulls;
}

Vector take(const Vector& vector, Rows rows, Arena& arena) {
  Vector out = vector;
  out.size = rows.size();
  const auto gather = [&]<class Slot>(Slot, const void* slots) {
    return make_slots<Slot>(rows.size(), arena, [slots, rows](size_t i) { return slot_at<Slot>(slots, rows[i]); });
  };
  with_slot(vector.type, [&](auto slot) { out.data = gather(slot, vector.data); });
  if (vector.nulls) {
    out.nulls = reinterpret_cast<const uint8_t*>(gather(uint8_t{}, vector.nulls));
  }
  change_fields(out, arena, [&](const Vector& field) { return take(field, rows, arena); });
  return out;
}

Batch take(const Batch& batch, Rows rows, Arena& arena) {
  const size_t count = batch.columns.size();
  return {{make_vectors(count, arena, [&](size_t i) { return take(batch[i], rows, arena); }), count}, rows.size()};
}

Vector take_or_null(const Vector& vector, Rows rows, Arena& arena) {
  if (vector.size == 0) {
    return null_vector(vector.type, rows.size(), arena);
  }
  const auto present = arena.allocate_span<uint32_t>(rows.size());
  auto* missing = arena.allocate<uint8_t>(rows.size());
  uint8_t any_missing = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    missing[i] = rows[i] == no_row;
    present[i] = rows[i] == no_row ? 0 : rows[i];
    any_missing |= missing[i];
  }
  return with_nulls(take(vector, present, arena), any_missing ? missing : nullptr, arena);
}

Vector slice(const Vector& vector, size_t start, size_t rows, Arena& arena) {
  Vector out = vector;
  out.size = rows;
  out.data = static_cast<const char*>(vector.data) + start * vector.type.width();
  out.nulls = vector.nulls ? vector.nulls + start : nullptr;
  change_fields(out, arena, [&](const Vector& field) { return slice(field, start, rows, arena); });
  return out;
}

Vector concatenate(std::span<const Vector> parts, Arena& arena) {
  if (parts.size() == 1) {
    return parts[0];
  }
  Vector out{.type = parts[0].type, .ascii = std::ranges::all_of(parts, &Vector::ascii)};
  if (out.type.is_ranged()) {
    parts = {make_vectors(parts.size(), arena, [&](size_t i) { return compact_ranges(parts[i], arena); }),
             parts.size()};
  }
  for (const Vector& part : parts) {
    out.size += part.size;
  }
  const size_t width = out.type.width();
  char* slots = arena.allocate(checked_size(out.size) * width);
  auto* nulls = std::ranges::any_of(parts, &Vector::nulls) ? arena.allocate_zeroed<uint8_t>(out.size) : nullptr;
  size_t row = 0;
  for (const Vector& part : parts) {
    std::copy_n(static_cast<const char*>(part.data), part.size * width, slots + row * width);
    if (part.nulls) {
      std::copy_n(part.nulls, part.size, nulls + row);
    }
    row += part.size;
  }
  if (out.type.is_ranged()) {
    uint32_t start = 0;
    for (Range& range : std::span{reinterpret_cast<Range*>(slots), out.size}) {
      range.start = start;
      start += range.size;
    }
  }
  out.data = slots;
  out.nulls = nulls;
  out.children = make_vectors(out.type.fields().size(), arena, [&](size_t child) {
    return concatenate(
        {make_vectors(parts.size(), arena, [&](size_t i) { return parts[i].children[child]; }), parts.size()}, arena);
  });
  return out;
}

Rows true_rows(const Vector& condition, Arena& arena) {
  auto* rows = arena.allocate<uint32_t>(condition.size);
  const auto* values = condition.values<uint8_t>();
  const uint8_t* nulls = condition.nulls;
  size_t count = 0;
  for (uint32_t row = 0, end = condition.size; row < end; ++row) {
    rows[count] = row;
    count += values[row] & ~(nulls ? nulls[row] : 0) & 1;
  }
  return {rows, count};
}

Vector compact_ranges(const Vector& ranged, Arena& arena) {
  const std::span ranges{ranged.values<Range>(), ranged.size};
  size_t total = 0;
  bool in_order = true;
  bool exact = true;
  for (const Range range : ranges) {
    in_order &= range.start == total || range.size == 0;
    exact &= range.start == total;
    total += range.size;
  }
  if (exact && total == ranged.elements().size) {
    return ranged;
  }
  const auto tiled = arena.allocate_span<Range>(ranged.size);
  const auto rows = arena.allocate_span<uint32_t>(in_order ? 0 : checked_size(total));
  uint32_t start = 0;
  for (size_t row = 0; row < ranges.size(); start += ranges[row++].size) {
    tiled[row] = {start, ranges[row].size};
    if (!in_order) {
      std::iota(rows.data() + start, rows.data() + tiled[row].end(), ranges[row].start);
    }
  }
  const Vector elements = in_order ? slice(ranged.elements(), 0, total, arena) : take(ranged.elements(), rows, arena);
  return ranged_vector(ranged.type, tiled, ranged.nulls, elements, arena);
}

Rows element_owners(const Vector& compact, Arena& arena) {
  // Counts the rows that end at each element, then sums: no branch depends on a range's size.
  const size_t count = compact.elements().size;
  auto* owners = arena.allocate_zeroed<uint32_t>(count + 1);
  for (size_t row = 0; row < compact.size; ++row) {
    ++owners[compact.range(row).end()];
  }
  std::partial_sum(owners, owners + count, owners);
  return {owners, count};
}

}  // namespace trotter
