#include "runtime/type.hpp"

#include <array>
#include <map>
#include <mutex>
#include <string_view>
#include <tuple>

#include "runtime/error.hpp"

namespace trotter {
namespace {

struct KindFacts {
  size_t width;
  std::string_view spelling;
};

constexpr std::array<KindFacts, 12> plain_kinds{{{1, "boolean"},
                                                 {4, "int"},
                                                 {8, "long"},
                                                 {4, "float"},
                                                 {8, "double"},
                                                 {8, "datetime"},
                                                 {16, "int128"},
                                                 {16, "chararray"},
                                                 {16, "bytearray"},
                                                 {16, "biginteger"},
                                                 {16, "bigdecimal"},
                                                 {16, "bytearray"}}};

}  // namespace

Type::Type(Kind kind) {
  static const Node* const plain = [] {
    static std::array<Node, plain_kinds.size()> nodes;
    for (size_t i = 0; i < nodes.size(); ++i) {
      nodes[i] = {.kind = static_cast<Kind>(i), .width = plain_kinds[i].width, .shape = &nodes[i]};
    }
    return nodes.data();
  }();
  if (kind >= Kind::tuple) {
    internal_error("a nested type needs its members");
  }
  node_ = plain + static_cast<size_t>(kind);
}

Type Type::intern(Kind kind, std::vector<Field> fields, Meaning meaning, int precision, int scale) {
  using Key = std::tuple<std::vector<std::pair<std::string, const Node*>>, Kind, Meaning, int, int>;
  static std::mutex mutex;
  static std::map<Key, Node> nodes;

  Key key{{}, kind, meaning, precision, scale};
  std::vector<Field> unnamed;
  for (const Field& field : fields) {
    std::get<0>(key).emplace_back(field.name, field.type.node_);
    unnamed.push_back({.type = field.type.shape()});
  }
  const Node* shape = unnamed == fields ? nullptr : intern(kind, std::move(unnamed), meaning).node_;
  const std::scoped_lock lock{mutex};
  const auto [entry, added] = nodes.try_emplace(std::move(key));
  Node& node = entry->second;
  if (added) {
    const size_t width = kind < Kind::tuple ? Type{kind}.width() : kind == Kind::tuple ? 0 : 8;
    node = {kind, width, shape ? shape : &node, std::move(fields), meaning, precision, scale};
  }
  return Type{&node};
}

Type Type::tuple(std::vector<Field> fields) {
  return intern(Kind::tuple, std::move(fields));
}

Type Type::open_tuple(Type element) {
  return intern(Kind::open_tuple, {{.type = element}});
}

Type Type::list(Type element, std::string element_name) {
  return intern(Kind::list, {{std::move(element_name), element}});
}

Type Type::map(Type value, Type key) {
  return intern(Kind::map, {{.type = tuple({{.type = key}, {.type = value}})}});
}

Type Type::of(Meaning meaning, int precision, int scale) {
  const Kind kind = meaning == Meaning::null           ? Kind::boolean
                    : meaning <= Meaning::months       ? Kind::int32
                    : meaning <= Meaning::decimal      ? Kind::int128
                    : meaning <= Meaning::varying_char ? Kind::string
                                                       : Kind::bytes;
  return intern(kind, {}, meaning, precision, scale);
}

Type Type::array(Type element) {
  return intern(Kind::list, {{.type = element}}, Meaning::array);
}

Type Type::tagged_union(const std::vector<Type>& alternatives) {
  std::vector<Field> fields{{.type = of(Meaning::int8)}};
  for (const Type alternative : alternatives) {
    fields.push_back({.type = alternative});
  }
  return intern(Kind::tuple, std::move(fields), Meaning::tagged_union);
}

Type Type::map_key() const {
  return element().fields()[0].type;
}

Type Type::bag(std::vector<Field> fields, std::string tuple_name) {
  return list(tuple(std::move(fields)), std::move(tuple_name));
}

Type Type::map_value() const {
  return element().fields()[1].type;
}

bool Type::is_number() const {
  return (kind() >= Kind::int32 && kind() <= Kind::float64) || kind() == Kind::big_integer ||
         kind() == Kind::big_decimal;
}

std::string spell(Type type) {
  switch (type.kind()) {
    case Kind::tuple: return "(" + spell(type.fields()) + ")";
    case Kind::open_tuple: return "()";
    case Kind::list: return "{" + spell(type.fields()) + "}";
    case Kind::map: return type.map_value().is_untyped() ? "map[]" : "map[" + spell(type.map_value()) + "]";
    default: return std::string{plain_kinds[static_cast<size_t>(type.kind())].spelling};
  }
}

std::string spell(std::span<const Field> fields) {
  std::string text;
  for (const Field& field : fields) {
    text += &field == fields.data() ? "" : ",";
    text += field.name.empty() ? spell(field.type) : field.name + ": " + spell(field.type);
  }
  return text;
}

}  // namespace trotter
