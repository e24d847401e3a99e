#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/environment.hpp"
#include "storage/catalog/catalog.hpp"

namespace trotter::check {

/// Something that a catalog holds. A database has an empty `name.table`.
/// A folder that is stored with its schema counts too, with its path as `name.table`.
struct Entry {
  enum class What : uint8_t { database, table, function, described_folder };

  What what = What::table;
  TableName name;

  auto operator<=>(const Entry&) const = default;
};

struct Offer {
  /// The path of the script that creates it, or "" for the real catalog.
  std::string script;
  /// Nothing if the statement that creates it could not be bound.
  std::optional<CatalogChange> definition;
  /// Whether that statement is known to fail.
  bool fails = false;
};

/// The offer that a script was given, if any, and what it held at the time.
struct Choice {
  const Offer* offer = nullptr;
  bool is_defined = false;
  bool fails = false;

  static Choice of(const Offer* offer) { return {offer, offer && offer->definition, offer && offer->fails}; }
  bool operator==(const Choice&) const = default;
};

/// The databases, tables and functions that scripts create for each other, and behind them those of the real catalog,
/// which is only read.
class Offers {
 public:
  /// `environment` must outlive this object.
  explicit Offers(const Environment& environment);

  /// A script's offer replaces its earlier one, unless that has a definition or a chance that the new one lacks.
  void add(const Entry& entry, Offer offer);

  /// What another script offers to `script`: the one in the nearest folder, and then the last before it in name order.
  [[nodiscard]] const Offer* from_scripts(const Entry& entry, const std::string& script) const;
  [[nodiscard]] std::optional<CatalogChange> from_catalog(const Entry& entry) const;

 private:
  std::map<Entry, std::map<std::string, Offer>> offers_;
  std::unique_ptr<Catalog> real_;
};

/// The change that would copy an entry of `catalog` into another, or nothing if it has none such.
std::optional<CatalogChange> definition_of(const Entry& entry, Catalog& catalog);
std::vector<Entry> entries_of(Catalog& catalog);

}  // namespace trotter::check
