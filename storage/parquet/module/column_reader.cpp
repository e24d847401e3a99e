#include "storage/parquet/module/column_reader.hpp"

#include <algorithm>
#include <cstring>

#include "storage/parquet/module/slots.hpp"

namespace trotter::parquet {
namespace {

[[noreturn]] void reject_levels() {
  reject("a nested column's levels disagree");
}

/// Slots for `outline`, whose nulls get zeros, and whose other rows get `values` in turn.
const void* spread(const Vector& values, const Vector& outline, Arena& arena) {
  char* const slots = arena.allocate(outline.size * values.type.width());
  with_slot(values.type.width(), [&]<class Slot>(Slot) {
    static constexpr Slot zero{};
    const auto* from = values.values<Slot>();
    const uint8_t* const nulls = outline.nulls;
    for (size_t row = 0, rows = outline.size; row < rows; ++row) {
      // Choosing by arithmetic leaves no branch to mispredict.
      const Slot* const choices[] = {from, &zero};
      reinterpret_cast<Slot*>(slots)[row] = *choices[nulls[row]];
      from += 1 - nulls[row];
    }
  });
  return slots;
}

}  // namespace

ColumnReader::ColumnReader(const OpenFile& file, const Shape& shape, const Settings& settings)
    : present_{shape.present} {
  if (shape.form == Shape::Form::leaf) {
    LeafType leaf = leaf_type(file.footer, shape.leaf, shape.wanted, settings);
    type_ = leaf.type;
    leaf_ = std::make_unique<LeafReader>(file, shape.leaf, std::move(leaf));
    return;
  }
  std::vector<Field> fields;
  for (const Shape& child : shape.children) {
    children_.emplace_back(file, child, settings);
    fields.emplace_back(child.name, children_.back().type());
  }
  type_ = nested_type(shape, std::move(fields));
}

Vector ColumnReader::read(int group, const RowChoice& rows, Arena& arena) {
  const Vector column = assemble(group, rows, {}, arena).vector;
  if (column.size != (rows.chosen.empty() ? rows.count : rows.chosen.size())) {
    reject_levels();
  }
  return column;
}

ColumnReader::Assembled ColumnReader::assemble(int group, const RowChoice& rows, Place place, Arena& arena) {
  if (leaf_) {
    const Entries entries = leaf_->read(group, rows, arena);
    Vector vector = outline(entries, place, arena);
    vector.data = vector.nulls ? spread(entries.values, vector, arena) : entries.values.data;
    vector.ascii = entries.values.ascii;
    return {vector, entries};
  }
  const Place inner =
      type_.is_ranged() ? Place{static_cast<uint8_t>(place.depth + 1), static_cast<uint8_t>(present_ + 1)} : place;
  const auto children = arena.allocate_span<Vector>(children_.size());
  Entries entries;
  for (size_t i = children.size(); i-- > 0;) {
    const Assembled child = children_[i].assemble(group, rows, inner, arena);
    children[i] = child.vector;
    entries = child.entries;
  }
  Vector vector = outline(entries, place, arena);
  vector.children = children.data();
  if (type_.is_ranged()) {
    vector.data = ranges_of(entries, vector, place, inner, children[0].size, arena);
    children[0].type = type_.element();
    return {vector, entries};
  }
  for (Vector& field : children) {
    if (field.size != vector.size) {
      reject_levels();
    }
    field = with_nulls(field, vector.nulls, arena);
  }
  return {vector, entries};
}

Vector ColumnReader::outline(const Entries& entries, Place place, Arena& arena) const {
  Vector vector{.type = type_, .size = entries.size};
  const uint8_t* __restrict const definitions = entries.definitions;
  if (definitions == nullptr) {
    return vector;
  }
  auto* __restrict const nulls = arena.allocate<uint8_t>(entries.size);
  const uint8_t present = present_;
  size_t slots = 0;
  if (entries.repetitions == nullptr) {
    for (const size_t size = entries.size; slots < size; ++slots) {
      nulls[slots] = definitions[slots] < present;
    }
  } else {
    for (size_t i = 0; i < entries.size; ++i) {
      nulls[slots] = definitions[i] < present;
      slots += (entries.repetitions[i] <= place.depth) & (definitions[i] >= place.defined);
    }
  }
  vector.size = slots;
  vector.nulls = std::memchr(nulls, 1, slots) ? nulls : nullptr;
  return vector;
}

const Range* ColumnReader::ranges_of(const Entries& entries, const Vector& outline, Place place, Place inner,
                                     size_t elements, Arena& arena) {
  auto* const ranges = arena.allocate<Range>(outline.size + 1);
  size_t slots = 0;
  uint32_t total = 0;
  for (size_t i = 0; i < entries.size; ++i) {
    const uint8_t repeated = entries.repetitions[i];
    const uint8_t defined = entries.definitions[i];
    ranges[slots].start = total;
    slots += (repeated <= place.depth) & (defined >= place.defined);
    total += (repeated <= inner.depth) & (defined >= inner.defined);
  }
  ranges[slots].start = total;
  if (total != elements || ranges[0].start != 0) {
    reject_levels();
  }
  for (size_t slot = 0; slot < slots; ++slot) {
    ranges[slot].size = ranges[slot + 1].start - ranges[slot].start;
    if (ranges[slot].size > 0 && outline.is_null(slot)) {
      reject_levels();
    }
  }
  return ranges;
}

}  // namespace trotter::parquet
