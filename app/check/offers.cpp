#include "app/check/offers.hpp"

#include <algorithm>
#include <tuple>

#include "storage/catalog/sqlite_catalog.hpp"
#include "storage/fs/local_file_system.hpp"

namespace trotter::check {

Offers::Offers(const Environment& environment) : real_{open_sqlite_catalog(trotter_home(), environment)} {}

void Offers::add(const Entry& entry, Offer offer) {
  Offer& held = offers_[entry].try_emplace(offer.script, offer).first->second;
  if (offer.definition || (held.fails && !offer.fails)) {
    held = std::move(offer);
  }
}

const Offer* Offers::from_scripts(const Entry& entry, const std::string& script) const {
  const auto found = offers_.find(entry);
  if (found == offers_.end()) {
    return nullptr;
  }
  const auto rank = [&](const Offer& offer) {
    const auto shared_folders = std::count(script.begin(), std::ranges::mismatch(script, offer.script).in1, '/');
    return std::tuple{shared_folders, offer.definition.has_value(), offer.script < script};
  };
  const Offer* best = nullptr;
  for (const auto& [creator, offer] : found->second) {
    if (creator != script && (best == nullptr || rank(offer) >= rank(*best))) {
      best = &offer;
    }
  }
  return best;
}

std::optional<CatalogChange> Offers::from_catalog(const Entry& entry) const {
  return definition_of(entry, *real_);
}

std::optional<CatalogChange> definition_of(const Entry& entry, Catalog& catalog) {
  const TableName& name = entry.name;
  if (entry.what == Entry::What::database) {
    return catalog.find_database(name.database).transform([](Database found) {
      return CatalogChange{change::PutDatabase{std::move(found)}};
    });
  }
  if (entry.what == Entry::What::table) {
    return catalog.find_table(name).transform(
        [](Table found) { return CatalogChange{change::PutTable{std::move(found)}}; });
  }
  for (StoredFunction& function : catalog.functions(name.database)) {
    if (function.name == name.table) {
      return change::PutFunction{std::move(function)};
    }
  }
  return std::nullopt;
}

std::vector<Entry> entries_of(Catalog& catalog) {
  std::vector<Entry> entries;
  for (const std::string& database : catalog.database_names()) {
    entries.push_back({Entry::What::database, {database, ""}});
    for (const std::string& table : catalog.table_names(database)) {
      entries.push_back({Entry::What::table, {database, table}});
    }
    for (const StoredFunction& function : catalog.functions(database)) {
      entries.push_back({Entry::What::function, {database, function.name}});
    }
  }
  return entries;
}

}  // namespace trotter::check
