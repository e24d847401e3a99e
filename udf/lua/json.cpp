#include "udf/lua/json.hpp"

#include <simdjson.h>

#include <cmath>

#include "runtime/error.hpp"
#include "runtime/text/utf8.hpp"
#include "udf/hive/value_text.hpp"

namespace trotter::lua {
namespace {

namespace dom = simdjson::dom;

void append_tagged(Kind kind, std::string_view text, ByteBuffer& out) {
  out.append_raw(kind);
  out.append(text);
}

void append_fixed(Kind kind, auto slot, ByteBuffer& out) {
  out.append_raw(kind);
  out.append_raw(slot);
}

void append_element(dom::element value, ByteBuffer& out) {
  switch (value.type()) {
    case dom::element_type::ARRAY:
      out.append_raw(Kind::list);
      for (const dom::element item : dom::array{value}) {
        append_member(out, [&] { append_element(item, out); });
      }
      return;
    case dom::element_type::OBJECT:
      out.append_raw(Kind::map);
      for (const dom::key_value_pair entry : dom::object{value}) {
        append_member(out, [&] { append_tagged(Kind::string, entry.key, out); });
        append_member(out, [&] { append_element(entry.value, out); });
      }
      return;
    case dom::element_type::STRING: return append_tagged(Kind::string, std::string_view{value}, out);
    case dom::element_type::INT64: return append_fixed(Kind::int64, int64_t{value}, out);
    case dom::element_type::UINT64: return append_tagged(Kind::big_integer, fmt::to_string(uint64_t{value}), out);
    case dom::element_type::DOUBLE: return append_fixed(Kind::float64, double{value}, out);
    case dom::element_type::BOOL: return append_fixed(Kind::boolean, bool{value}, out);
    default: return;
  }
}

void append_members(Dynamic value, ByteBuffer& out, Arena& scratch) {
  const bool is_map = value.kind() == Kind::map;
  out.append(is_map ? '{' : '[');
  size_t count = 0;
  for (const Dynamic member : value) {
    if (count++ > 0) {
      out.append(is_map && count % 2 == 0 ? ':' : ',');
    }
    append_json(member, out, scratch);
  }
  out.append(is_map ? '}' : ']');
}

}  // namespace

struct JsonReader::Parser : dom::parser {};

JsonReader::JsonReader() : parser_{std::make_unique<Parser>()} {}
JsonReader::~JsonReader() = default;

std::string_view JsonReader::read(std::string_view text, ByteBuffer& out) {
  dom::element root;
  if (const simdjson::error_code problem = parser_->parse(text.data(), text.size()).get(root)) {
    return simdjson::error_message(problem);
  }
  append_element(root, out);
  return {};
}

void append_json(Dynamic value, ByteBuffer& out, Arena& scratch) {
  if (value.is_null()) {
    return out.append("null");
  }
  switch (value.kind()) {
    case Kind::boolean: return out.append(value.fixed<bool>() ? "true" : "false");
    case Kind::int32: return out.append(fmt::to_string(value.fixed<int32_t>()));
    case Kind::int64: return out.append(fmt::to_string(value.fixed<int64_t>()));
    case Kind::float64:
      if (!std::isfinite(value.fixed<double>())) {
        fail("JSON has no way to write {}", value.fixed<double>());
      }
      return out.append(fmt::to_string(value.fixed<double>()));
    case Kind::big_decimal: return out.append(value.text());
    case Kind::string:
    case Kind::bytes: return hive::append_json_string(utf8::repair(value.text(), scratch), out);
    default: return append_members(value, out, scratch);
  }
}

}  // namespace trotter::lua
