#include "storage/catalog/archive.hpp"

#include <charconv>

#include "runtime/error.hpp"
#include "storage/catalog/encoding.hpp"

namespace trotter {
namespace archive {

Writer::Writer(std::string_view kind) : text_{fmt::format("trotter-{} {}\n", kind, version)} {}

void Writer::put(const std::string& text) {
  text_.append(std::to_string(text.size())).append(1, ':').append(text).append(1, ' ');
}

void Writer::put(const Properties& properties) {
  put(properties.size());
  for (const auto& [key, value] : properties) {
    put(key);
    put(value);
  }
}

void Writer::put_number(int64_t number) {
  text_.append(std::to_string(number)).append(1, ' ');
}

Reader::Reader(std::string_view kind, std::string_view text) : kind_{kind}, rest_{text} {
  const std::string head = fmt::format("trotter-{} ", kind);
  require(rest_.starts_with(head));
  rest_.remove_prefix(head.size());
  if (const int64_t found = get_number('\n'); found != version) {
    fail("this {} record has version {}, and this trotter reads only version {}", kind, found, version);
  }
}

void Reader::get(std::string& text) {
  const size_t size = get_size(':');
  require(rest_[size] == ' ');
  text = rest_.substr(0, size);
  rest_.remove_prefix(size + 1);
}

void Reader::get(Properties& properties) {
  for (size_t count = get_size(' '); count > 0; --count) {
    std::string key;
    get(key);
    get(properties[key]);
  }
}

int64_t Reader::get_number(char end) {
  int64_t number = 0;
  const auto [stop, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), number);
  rest_.remove_prefix(stop - rest_.data());
  require(error == std::errc{} && rest_.starts_with(end));
  rest_.remove_prefix(1);
  return number;
}

size_t Reader::get_size(char end) {
  const auto size = static_cast<size_t>(get_number(end));
  require(size < rest_.size());
  return size;
}

void Reader::require(bool holds) const {
  if (!holds) {
    fail("this {} record is damaged, or was not written by trotter", kind_);
  }
}

}  // namespace archive

std::string encode_table(const Table& table) {
  return archive::encode("table", table);
}

Table decode_table(std::string_view text) {
  return archive::decode<Table>("table", text);
}

}  // namespace trotter
