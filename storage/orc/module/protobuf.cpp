#include "storage/orc/module/protobuf.hpp"

#include <algorithm>

#include "runtime/error.hpp"

namespace trotter::orc_files {
namespace {

std::string_view take_bytes(std::string_view& bytes, uint64_t size) {
  if (size > bytes.size()) {
    fail("its footer ends too soon");
  }
  bytes.remove_prefix(size);
  return {bytes.data() - size, size};
}

}  // namespace

uint64_t take_varint(std::string_view& bytes) {
  uint64_t number = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    const auto byte = static_cast<uint8_t>(take_bytes(bytes, 1)[0]);
    number |= uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) {
      return number;
    }
  }
  fail("a number in its footer is too long");
}

void append_varint(uint64_t number, std::string& out) {
  for (; number >= 0x80; number >>= 7) {
    out += static_cast<char>(number | 0x80);
  }
  out += static_cast<char>(number);
}

Message Message::parse(std::string_view bytes) {
  Message message;
  while (!bytes.empty()) {
    const uint64_t key = take_varint(bytes);
    Item item{.tag = key >> 3, .wire = static_cast<Wire>(key & 7)};
    switch (item.wire) {
      case Wire::varint: item.number = take_varint(bytes); break;
      case Wire::fixed64: item.bytes = take_bytes(bytes, 8); break;
      case Wire::fixed32: item.bytes = take_bytes(bytes, 4); break;
      case Wire::bytes: item.bytes = take_bytes(bytes, take_varint(bytes)); break;
      default: fail("its footer is corrupt");
    }
    message.items.push_back(std::move(item));
  }
  return message;
}

std::string Message::bytes() const {
  std::string out;
  for (const Item& item : items) {
    append_varint(item.tag << 3 | static_cast<uint64_t>(item.wire), out);
    if (item.wire == Wire::varint || item.wire == Wire::bytes) {
      append_varint(item.wire == Wire::varint ? item.number : item.bytes.size(), out);
    }
    out += item.bytes;
  }
  return out;
}

Message::Item* Message::find(uint64_t tag) {
  const auto found = std::ranges::find(items, tag, &Item::tag);
  return found == items.end() ? nullptr : &*found;
}

uint64_t Message::number(uint64_t tag) {
  const Item* item = find(tag);
  return item ? item->number : 0;
}

Message Message::inner(uint64_t tag) {
  const Item* item = find(tag);
  return item ? parse(item->bytes) : Message{};
}

void Message::add(uint64_t tag, const Message& inner) {
  items.push_back({.tag = tag, .wire = Wire::bytes, .bytes = inner.bytes()});
}

void Message::set(uint64_t tag, uint64_t number) {
  std::erase_if(items, [&](const Item& item) { return item.tag == tag; });
  items.push_back({.tag = tag, .number = number});
}

void Message::set(uint64_t tag, const Message& inner) {
  take(tag);
  add(tag, inner);
}

std::vector<Message> Message::take(uint64_t tag) {
  std::vector<Message> taken;
  std::erase_if(items, [&](const Item& item) { return item.tag == tag && (taken.push_back(parse(item.bytes)), true); });
  return taken;
}

}  // namespace trotter::orc_files
