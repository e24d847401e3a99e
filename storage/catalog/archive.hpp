#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "storage/catalog/catalog.hpp"

// The one stored form of definitions, commit records and exports: docs/catalog.md describes it.

namespace trotter::archive {

/// A struct's members in their stored order. Changing a list changes the format, and so `version`.
template <class Struct>
constexpr auto members = std::tuple{};
constexpr int64_t version = 1;

template <>
inline constexpr auto members<Database> =
    std::tuple{&Database::name, &Database::comment, &Database::location, &Database::owner, &Database::properties};
template <>
inline constexpr auto members<TableName> = std::tuple{&TableName::database, &TableName::table};
template <>
inline constexpr auto members<TableColumn> = std::tuple{&TableColumn::name, &TableColumn::type, &TableColumn::comment};
template <>
inline constexpr auto members<SortedColumn> = std::tuple{&SortedColumn::name, &SortedColumn::ascending};
template <>
inline constexpr auto members<StorageDescriptor> = std::tuple{
    &StorageDescriptor::columns,       &StorageDescriptor::location,       &StorageDescriptor::input_format,
    &StorageDescriptor::output_format, &StorageDescriptor::serde,          &StorageDescriptor::serde_properties,
    &StorageDescriptor::bucket_count,  &StorageDescriptor::bucket_columns, &StorageDescriptor::sorted_columns};
template <>
inline constexpr auto members<TableIndex> =
    std::tuple{&TableIndex::name,    &TableIndex::columns,  &TableIndex::handler,
               &TableIndex::comment, &TableIndex::location, &TableIndex::properties};
template <>
inline constexpr auto members<ViewQuery> = std::tuple{&ViewQuery::text, &ViewQuery::database, &ViewQuery::selected};
template <>
inline constexpr auto members<Table> =
    std::tuple{&Table::name,    &Table::kind,           &Table::temporary,  &Table::owner, &Table::created,
               &Table::storage, &Table::partition_keys, &Table::properties, &Table::view,  &Table::indexes};
template <>
inline constexpr auto members<Partition> =
    std::tuple{&Partition::values, &Partition::storage, &Partition::created, &Partition::properties};
template <>
inline constexpr auto members<StoredFunction> = std::tuple{&StoredFunction::database, &StoredFunction::name,
                                                           &StoredFunction::class_name, &StoredFunction::resources};

template <class Value>
concept Number = std::is_integral_v<Value> || std::is_enum_v<Value>;
template <class Value>
concept Struct = std::tuple_size_v<decltype(members<Value>)> != 0;

class Writer {
 public:
  /// `kind` says what follows, such as "commit".
  explicit Writer(std::string_view kind);

  void put(const std::string& text);
  void put(const Properties& properties);
  void put(Number auto number) { put_number(static_cast<int64_t>(number)); }
  template <class Item>
  void put(const std::vector<Item>& items) {
    put(items.size());
    for (const Item& item : items) {
      put(item);
    }
  }
  template <class... Cases>
  void put(const std::variant<Cases...>& choice) {
    put(choice.index());
    std::visit([&](const auto& value) { put(value); }, choice);
  }
  template <Struct Value>
  void put(const Value& value) {
    std::apply([&](auto... member) { (put(value.*member), ...); }, members<Value>);
  }

  [[nodiscard]] std::string finish() && { return std::move(text_) + '\n'; }

 private:
  void put_number(int64_t number);

  std::string text_;
};

/// Every step throws Error if the text is not what a Writer of this kind and version wrote.
class Reader {
 public:
  Reader(std::string_view kind, std::string_view text);

  void get(std::string& text);
  void get(Properties& properties);
  template <Number Value>
  void get(Value& number) {
    number = static_cast<Value>(get_number(' '));
  }
  template <class Item>
  void get(std::vector<Item>& items) {
    for (size_t count = get_size(' '); count > 0; --count) {
      get(items.emplace_back());
    }
  }
  template <class... Cases>
  void get(std::variant<Cases...>& choice) {
    int64_t index = get_number(' ');
    require(((index-- == 0 && (get(choice.template emplace<Cases>()), true)) || ...));
  }
  template <Struct Value>
  void get(Value& value) {
    std::apply([&](auto... member) { (get(value.*member), ...); }, members<Value>);
  }

  void finish() const { require(rest_ == "\n"); }

 private:
  int64_t get_number(char end);
  size_t get_size(char end);
  void require(bool holds) const;

  std::string_view kind_;
  std::string_view rest_;
};

template <class Value>
std::string encode(std::string_view kind, const Value& value) {
  Writer writer{kind};
  writer.put(value);
  return std::move(writer).finish();
}

template <class Value>
Value decode(std::string_view kind, std::string_view text) {
  Reader reader{kind, text};
  Value value{};
  reader.get(value);
  reader.finish();
  return value;
}

}  // namespace trotter::archive
