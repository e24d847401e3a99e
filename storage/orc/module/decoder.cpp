#include "storage/orc/module/decoder.hpp"

#include <algorithm>

#include "runtime/error.hpp"
#include "runtime/text/stray_bytes.hpp"
#include "runtime/text/utf8.hpp"
#include "storage/orc/module/types.hpp"
#include "udf/hive/collections.hpp"
#include "udf/hive/time_text.hpp"

namespace trotter::orc_files {
namespace {

/// Stored seconds count from this time on the writer's clock.
constexpr int64_t base_millis = days_from_civil({2015, 1, 1}) * millis_per_day;
/// About a hundred thousand years, past which a time is taken to be corrupt.
constexpr int64_t most_days = 36'000'000;

template <class Stored>
const Stored& as(const orc::ColumnVectorBatch& batch) {
  return static_cast<const Stored&>(batch);
}

/// `make(row)` for each row that is not null.
template <class Make>
auto* make_slots(const Vector& values, Arena& arena, Make make) {
  using Slot = std::invoke_result_t<Make, size_t>;
  auto* slots = arena.allocate<Slot>(values.size);
  if (const uint8_t* nulls = values.nulls) {
    for (size_t row = 0, rows = values.size; row < rows; ++row) {
      slots[row] = nulls[row] ? Slot{} : make(row);
    }
  } else {
    for (size_t row = 0, rows = values.size; row < rows; ++row) {
      slots[row] = make(row);
    }
  }
  return slots;
}

template <class Slot, class Stored>
const void* widened(const orc::ColumnVectorBatch& batch, const Vector& values, Arena& arena) {
  return make_slots(values, arena,
                    [from = as<Stored>(batch).data.data()](size_t row) { return static_cast<Slot>(from[row]); });
}

const uint8_t* nulls_of(const orc::ColumnVectorBatch& batch, Arena& arena) {
  if (!batch.hasNulls) {
    return nullptr;
  }
  auto* nulls = arena.allocate<uint8_t>(batch.numElements);
  std::transform(batch.notNull.data(), batch.notNull.data() + batch.numElements, nulls, std::logical_not{});
  return nulls;
}

Vector ranged(const Vector& values, const int64_t* offsets, const Vector& elements, Arena& arena) {
  const Range* ranges = make_slots(values, arena, [&](size_t row) {
    if (offsets[row] < 0 || offsets[row] > offsets[row + 1] || static_cast<size_t>(offsets[row + 1]) > elements.size) {
      fail("an array or map has a corrupt length");
    }
    return Range{static_cast<uint32_t>(offsets[row]), static_cast<uint32_t>(offsets[row + 1] - offsets[row])};
  });
  return ranged_vector(values.type, {ranges, values.size}, values.nulls, elements, arena);
}

const void* decimals(const orc::ColumnVectorBatch& batch, const Vector& values, Arena& arena) {
  if (values.type.precision() <= most_short_digits) {
    const int64_t* digits = as<orc::Decimal64VectorBatch>(batch).values.data();
    return make_slots(values, arena, [=](size_t row) { return Int128{digits[row]}; });
  }
  const orc::Int128* digits = as<orc::Decimal128VectorBatch>(batch).values.data();
  return make_slots(values, arena, [=](size_t row) {
    return Int128{hive::Wide{digits[row].getHighBits()} << 64 | digits[row].getLowBits()};
  });
}

}  // namespace

Vector StripeDecoder::decode(const orc::ColumnVectorBatch& batch, const orc::Type& stored, Type type, Arena& arena) {
  Vector values{.type = type, .size = batch.numElements, .nulls = nulls_of(batch, arena)};
  switch (stored.getKind()) {
    case orc::STRUCT: {
      auto* fields = arena.allocate<Vector>(type.fields().size());
      size_t count = 0;
      for_each_selected(stored, type, [&](const orc::Type& subtype, const Field& field) {
        fields[count] = decode(*as<orc::StructVectorBatch>(batch).fields.at(count), subtype, field.type, arena);
        ++count;
      });
      values.children = fields;
      return values;
    }
    case orc::LIST: {
      const auto& lists = as<orc::ListVectorBatch>(batch);
      return ranged(values, lists.offsets.data(), decode(*lists.elements, *stored.getSubtype(0), type.element(), arena),
                    arena);
    }
    case orc::MAP: {
      const auto& maps = as<orc::MapVectorBatch>(batch);
      const auto pair = arena.allocate_span<Vector>(2);
      pair[0] = decode(*maps.keys, *stored.getSubtype(0), type.map_key(), arena);
      pair[1] = decode(*maps.elements, *stored.getSubtype(1), type.map_value(), arena);
      const Vector entries = tuple_vector(type.element(), pair, pair[0].size, arena);
      return hive::merge_repeated_keys(ranged(values, maps.offsets.data(), entries, arena), arena);
    }
    case orc::UNION: return decode_union(as<orc::UnionVectorBatch>(batch), stored, values, arena);
    default: values.data = slots(batch, stored, values, arena); return values;
  }
}

const void* StripeDecoder::slots(const orc::ColumnVectorBatch& batch, const orc::Type& stored, Vector& values,
                                 Arena& arena) {
  switch (stored.getKind()) {
    case orc::BOOLEAN: return widened<bool, orc::ByteVectorBatch>(batch, values, arena);
    case orc::BYTE: return widened<int32_t, orc::ByteVectorBatch>(batch, values, arena);
    case orc::SHORT: return widened<int32_t, orc::ShortVectorBatch>(batch, values, arena);
    case orc::INT: return as<orc::IntVectorBatch>(batch).data.data();
    case orc::LONG: return as<orc::LongVectorBatch>(batch).data.data();
    case orc::FLOAT: return as<orc::FloatVectorBatch>(batch).data.data();
    case orc::DOUBLE: return as<orc::DoubleVectorBatch>(batch).data.data();
    case orc::DECIMAL: return decimals(batch, values, arena);
    case orc::DATE:
      return make_slots(values, arena, [&, days = as<orc::LongVectorBatch>(batch).data.data()](size_t row) {
        if (days[row] < -most_days || days[row] > most_days) {
          fail("a date is out of range");
        }
        return static_cast<int32_t>(plan_.is_julian ? days_from_java(days[row]) : days[row]);
      });
    case orc::TIMESTAMP_INSTANT:
      return timestamps(as<orc::TimestampVectorBatch>(batch),
                        std::ranges::contains(plan_.instants, stored.getColumnId()), values, arena);
    default: return texts(as<orc::StringVectorBatch>(batch), values, arena);
  }
}

const void* StripeDecoder::texts(const orc::StringVectorBatch& batch, Vector& values, Arena& arena) {
  const auto letters_of = [&](const orc::DataBuffer<char>& blob) {
    const std::string_view text{blob.data(), blob.size()};
    return utf8::is_ascii(text) ? Letters::ascii : utf8::is_valid(text) ? Letters::valid : Letters::suspect;
  };
  std::string_view* texts = nullptr;
  Letters letters{};
  if (batch.isEncoded) {
    const auto& encoded = as<orc::EncodedStringVectorBatch>(batch);
    const orc::StringDictionary& words = *encoded.dictionary;
    const auto [known, is_new] = dictionaries_.try_emplace(&words);
    letters = known->second = is_new ? letters_of(words.dictionaryBlob) : known->second;
    texts = make_slots(values, arena,
                       [indexes = encoded.index.data(), blob = words.dictionaryBlob.data(),
                        starts = words.dictionaryOffset.data(), count = words.dictionaryOffset.size() - 1](size_t row) {
                         const auto word = static_cast<uint64_t>(indexes[row]);
                         if (word >= count) {
                           fail("a string is not in its dictionary");
                         }
                         return std::string_view{blob + starts[word], blob + starts[word + 1]};
                       });
  } else {
    letters = letters_of(batch.blob);
    texts = make_slots(values, arena, [&, starts = batch.data.data(), sizes = batch.length.data()](size_t row) {
      if (static_cast<uint64_t>(sizes[row]) > batch.blob.size()) {
        fail("a string has a corrupt length");
      }
      return std::string_view{starts[row], static_cast<size_t>(sizes[row])};
    });
  }
  values.ascii = letters == Letters::ascii;
  const std::span all{texts, values.size};
  if (values.type == Kind::string && !values.ascii) {
    for (std::string_view& text : all) {
      // A piece of valid text is valid unless it cuts a character.
      const bool is_whole = letters == Letters::valid && !text.empty() && !utf8::is_continuation(text[0]) &&
                            static_cast<uint8_t>(text.back()) < 0x80;
      text = is_whole ? text : read_utf8(text, arena);
    }
  }
  if (values.type == Meaning::fixed_char) {
    for (std::string_view& text : all) {
      text = text.substr(0, text.find_last_not_of(' ') + 1);
    }
  }
  return texts;
}

const void* StripeDecoder::timestamps(const orc::TimestampVectorBatch& batch, bool are_instants, const Vector& values,
                                      Arena& arena) {
  auto& known = clocks_[are_instants];
  if (!known) {
    const Zone zone = are_instants || zone_.empty() ? default_zone(settings_)
                      : zone_ == "GMT"              ? utc_zone
                                                    : require_java_zone(zone_);
    known.emplace(zone, JavaClock{zone});
  }
  const auto [zone, clock] = *known;
  const int64_t shift = are_instants ? 0 : (clock.instant(base_millis) - base_millis) / millis_per_second;
  constexpr int64_t most_seconds = most_days * hive::seconds_per_day;
  constexpr int64_t first_gregorian_millis = (first_gregorian_day + 1) * millis_per_day;
  return make_slots(
      values, arena, [&, all_seconds = batch.data.data(), all_nanos = batch.nanoseconds.data()](size_t row) {
        int64_t seconds = all_seconds[row];
        const int64_t nanos = all_nanos[row];
        if (seconds < -most_seconds || seconds > most_seconds || nanos <= -hive::nanos_per_second ||
            nanos >= hive::nanos_per_second) {
          fail("a timestamp is out of range");
        }
        // Before 1970, seconds are stored rounded up. The library allowed for that, but counted from UTC's base.
        const bool has_millis = nanos >= 1'000'000;
        seconds += (has_millis && seconds < 0) + shift;
        seconds -= has_millis && seconds < 0;
        const int64_t instant = seconds * millis_per_second;
        // The clock would move an earlier day to the other calendar.
        const int64_t shown = plan_.is_julian ? instant : std::max(instant, first_gregorian_millis);
        const int64_t offset = zone == utc_zone && shown >= first_gregorian_millis ? 0 : clock.local(shown) - shown;
        return Int128{hive::Wide{instant + offset} * 1'000'000 + nanos};
      });
}

Vector StripeDecoder::decode_union(const orc::UnionVectorBatch& batch, const orc::Type& stored, Vector values,
                                   Arena& arena) {
  const std::span<const Field> members = values.type.fields();
  auto* fields = arena.allocate<Vector>(members.size());
  fields[0] = {.type = members[0].type,
               .size = values.size,
               .data = make_slots(values, arena, [&](size_t row) -> int32_t { return batch.tags[row]; }),
               .nulls = values.nulls};
  for (size_t tag = 0; tag + 1 < members.size(); ++tag) {
    const auto rows = arena.allocate_span<uint32_t>(values.size);
    for (size_t row = 0; row < values.size; ++row) {
      rows[row] = !values.is_null(row) && batch.tags[row] == tag ? batch.offsets[row] : no_row;
    }
    const Vector held = decode(*batch.children.at(tag), *stored.getSubtype(tag), members[tag + 1].type, arena);
    fields[tag + 1] = take_or_null(held, rows, arena);
  }
  values.children = fields;
  return values;
}

}  // namespace trotter::orc_files
