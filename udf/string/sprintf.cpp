#include "udf/string/sprintf.hpp"

#include "runtime/error.hpp"
#include "udf/string/java_format.hpp"
#include "udf/string/text_kernel.hpp"

namespace trotter {
namespace {

/// The kernel of SPRINTF. It parses a format again only when it differs from the row before's.
class Printer {
 public:
  Printer(const Call& call, NullValues null_values) : null_values_{null_values} {
    const std::optional<std::string_view> constant = constant_text(call.arguments[0]);
    use(constant.value_or(""));
    if (call.environment && (!constant || format_.shows_times())) {
      zone_ = default_zone(call.environment->settings);
    }
  }

  Vector operator()(const Batch& arguments, Arena& arena) {
    const uint8_t* nulls = null_values_ == NullValues::shown ? arguments[0].nulls : any_nulls(arguments, arena);
    auto* results = arena.allocate_zeroed<std::string_view>(arguments.rows);
    for (size_t row = 0; row < arguments.rows; ++row) {
      if (!nulls || !nulls[row]) {
        use(arguments[0].text(row));
        buffer_.clear();
        format_.append(arguments.columns.subspan(1), row, zone_, buffer_, arena);
        results[row] = arena.copy(buffer_.view());
      }
    }
    return {.type = Kind::string, .size = arguments.rows, .data = results, .nulls = nulls};
  }

 private:
  void use(std::string_view source) {
    if (source != source_) {
      format_ = JavaFormat{source};
      source_ = source;
    }
  }

  NullValues null_values_;
  std::string source_;
  JavaFormat format_{""};
  Zone zone_ = utc_zone;
  ByteBuffer buffer_;
};

}  // namespace

BoundFunction bind_sprintf(const Call& call, NullValues null_values) {
  if (call.arguments.empty()) {
    fail("{} needs a format", call.name);
  }
  std::vector<Type> parameters;
  for (const Argument& argument : call.arguments) {
    parameters.push_back(parameters.empty() ? Kind::string : argument.type);
  }
  return {.result = {.type = Kind::string}, .kernel = Printer{call, null_values}, .parameters = std::move(parameters)};
}

void register_sprintf(FunctionRegistry& registry) {
  registry.add({.pig = "SPRINTF",
                .usage = "format, value, ...",
                .summary = "Fills in a format of Java's `Formatter`; null if any value is.",
                .example = "'part-%05d of %.1f', 69, 2.25",
                .gives = "part-00069 of 2.3"},
               {{.bind = [](const Call& call) { return bind_sprintf(call, NullValues::give_null); }}});
}

}  // namespace trotter
