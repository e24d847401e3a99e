#include "storage/avro/logical.hpp"

#include "runtime/error.hpp"
#include "runtime/time/java_clock.hpp"
#include "runtime/vector/builder.hpp"
#include "storage/avro/binary.hpp"
#include "storage/sequence/lazy_binary.hpp"
#include "udf/core/cast.hpp"
#include "udf/hive/cast.hpp"
#include "udf/hive/decimal.hpp"
#include "udf/hive/types.hpp"
#include "udf/hive/value_text.hpp"

namespace trotter::avro {
namespace {

using hive::Wide;

constexpr int64_t nanoseconds_per_milli = 1'000'000;

/// `convert` of each value that is not null.
template <class From, class Convert>
Vector convert_each(const Vector& values, Type type, Arena& arena, Convert convert) {
  using To = std::invoke_result_t<Convert, From>;
  auto* results = arena.allocate<To>(values.size);
  for (size_t row = 0; row < values.size; ++row) {
    results[row] = values.is_null(row) ? To{} : convert(values.values<From>()[row]);
  }
  return {.type = type, .size = values.size, .data = results, .nulls = values.nulls};
}

bool is_timestamp(const Schema& schema) {
  return schema.form == Form::int64 && schema.logical_type.contains("timestamp-");
}

int64_t units_per_milli(const Schema& timestamp) {
  return timestamp.logical_type.ends_with("-nanos")    ? 1'000'000
         : timestamp.logical_type.ends_with("-micros") ? 1000
                                                       : 1;
}

Conversion read_timestamps(const Schema& schema, const Calendar& calendar) {
  const bool is_local = schema.logical_type.starts_with("local-");
  const Zone zone = is_local ? utc_zone : calendar.find_zone();
  return [zone, clock = JavaClock{zone}, proleptic = calendar.proleptic || is_local, units = units_per_milli(schema)](
             const Vector& values, Arena& arena) {
    return convert_each<int64_t>(values, Type::of(Meaning::timestamp), arena, [&](int64_t time) {
      const int64_t millis = units == 1 ? time : floor_divide(time, units);
      if (!fits_datetime(millis)) {
        reject("a timestamp is out of range");
      }
      const int64_t local = proleptic ? millis + zone_offset(zone, millis) : clock.local(millis);
      const int64_t rest = units == 1 ? 0 : floor_remainder(time, units) * (nanoseconds_per_milli / units);
      return Int128{Wide{local} * nanoseconds_per_milli + rest};
    });
  };
}

Conversion read_dates(bool proleptic) {
  return [proleptic](const Vector& values, Arena& arena) {
    return convert_each<int32_t>(values, Type::of(Meaning::date), arena, [&](int32_t days) {
      if (days < -max_year * 365 || days > max_year * 365) {
        reject("a date is out of range");
      }
      return proleptic ? days : static_cast<int32_t>(days_from_java(days));
    });
  };
}

/// One that is too large for the column is null.
Conversion read_decimals(int scale, Type type) {
  return [scale, type](const Vector& values, Arena& arena) {
    VectorBuilder decimals{type, arena, values.size};
    for (size_t row = 0; row < values.size; ++row) {
      std::optional<Wide> digits = values.is_null(row) ? std::nullopt : sequence::read_digits(values.text(row));
      if (digits && scale != type.scale()) {
        digits = hive::rescale({*digits, scale}, type.scale());
      }
      (digits && hive::fits(*digits, type.precision())) ? decimals.append(Int128{*digits}) : decimals.append_null();
    }
    return decimals.finish();
  };
}

Vector store_decimals(const Vector& values, const Schema& schema, Arena& arena) {
  char* to = arena.allocate(values.size * sizeof(Wide));
  return convert_each<Int128>(values, Kind::bytes, arena, [&](Int128 stored) {
    const std::optional<Wide> digits = schema.scale == values.type.scale()
                                           ? +stored.value
                                           : hive::rescale({+stored.value, values.type.scale()}, schema.scale);
    if (!digits) {
      fail("a decimal is too large for the scale that its Avro schema gives it");
    }
    char* const start = to;
    to = sequence::put_digits(to, *digits);
    return std::string_view{start, to};
  });
}

Vector store_timestamps(const Vector& values, Zone zone, Arena& arena) {
  const JavaClock clock{zone};
  return convert_each<Int128>(values, Kind::int64, arena, [&](Int128 time) {
    const Wide rounded_down = time.value - (time.value < 0 ? nanoseconds_per_milli - 1 : 0);
    return clock.instant(static_cast<int64_t>(rounded_down / nanoseconds_per_milli));
  });
}

/// By Avro's own rules.
Conversion promotion(const Schema& written, const Schema& reader, Type wanted, const Calendar& calendar) {
  const Form form = written.form;
  const Schema& meant = written.logical_type.empty() ? reader : written;
  const bool is_text = form >= Form::bytes && form <= Form::enumeration;
  switch (wanted.meaning()) {
    case Meaning::timestamp:
      return form == Form::int64 && is_timestamp(meant) ? read_timestamps(meant, calendar) : nullptr;
    case Meaning::date: return form == Form::int32 ? read_dates(calendar.proleptic) : nullptr;
    case Meaning::decimal:
      return (form == Form::bytes || form == Form::fixed) && meant.logical_type == "decimal" && meant.scale >= 0 &&
                     meant.scale <= hive::max_precision
                 ? read_decimals(meant.scale, wanted)
                 : nullptr;
    case Meaning::int8:
    case Meaning::int16: return form == Form::int32 ? hive::bind_cast(Kind::int32, wanted) : nullptr;
    default: break;
  }
  if (is_text && wanted == Kind::string && written.logical_type != "decimal") {
    return [wanted](const Vector& values, Arena& arena) { return hive::from_file_text(values, wanted, arena); };
  }
  if (is_text ? wanted == Kind::bytes : wanted == plain_kind(form)) {
    return [wanted](Vector values, Arena& /*arena*/) { return values.type = wanted, values; };
  }
  const std::optional<Form> target = wanted == Meaning::plain ? plain_form(wanted.kind()) : std::nullopt;
  if (is_number(form) && target &&
      (is_number(*target) ? *target > form : target == Form::string && written.logical_type.empty())) {
    return [wanted](const Vector& values, Arena& arena) { return cast_vector(values, wanted, arena); };
  }
  return nullptr;
}

/// The column that holds every value of a type of numbers or times.
std::optional<Type> number_or_time(const Schema& written) {
  if (written.logical_type == "decimal" && written.scale >= 0 && written.scale <= hive::max_precision) {
    return hive::decimal_type(hive::max_precision, written.scale);
  }
  if (is_timestamp(written) || written.logical_type == "date") {
    return Type::of(is_timestamp(written) ? Meaning::timestamp : Meaning::date);
  }
  return is_number(written.form) && written.logical_type.empty() ? std::optional<Type>{plain_kind(written.form)}
                                                                 : std::nullopt;
}

}  // namespace

Conversion read_leaf_as(const Schema& written, const Schema& reader, Type wanted, const Calendar& calendar) {
  if (Conversion promote = promotion(written, reader, wanted, calendar)) {
    return promote;
  }
  // ALTER TABLE widens a column in ways that Avro does not.
  const std::optional<Type> own = number_or_time(written);
  const Conversion read =
      own && hive::converts_implicitly(*own, wanted) ? promotion(written, written, *own, calendar) : nullptr;
  if (!read) {
    return nullptr;
  }
  return [read, widen = hive::bind_cast(*own, wanted)](const Vector& values, Arena& arena) {
    return widen(read(values, arena), arena);
  };
}

Kind stored_kind(Type type) {
  return type == Meaning::decimal                               ? Kind::bytes
         : type == Meaning::timestamp || type == Kind::datetime ? Kind::int64
                                                                : type.kind();
}

Vector to_stored(const Vector& values, const Schema& schema, Zone zone, Arena& arena) {
  switch (values.type.meaning()) {
    case Meaning::decimal: return store_decimals(values, schema, arena);
    case Meaning::timestamp: return store_timestamps(values, zone, arena);
    case Meaning::date:
      return convert_each<int32_t>(values, Kind::int32, arena,
                                   [](int32_t days) { return static_cast<int32_t>(days_to_java(days)); });
    default: break;
  }
  if (values.type == Kind::datetime) {
    return convert_each<DateTime>(values, Kind::int64, arena, [](DateTime time) { return time.millis(); });
  }
  return values;
}

}  // namespace trotter::avro
