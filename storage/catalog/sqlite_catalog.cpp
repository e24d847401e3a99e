#include "storage/catalog/sqlite_catalog.hpp"

#include <algorithm>
#include <array>
#include <mutex>
#include <set>

#include "runtime/error.hpp"
#include "storage/catalog/archive.hpp"
#include "storage/catalog/encoding.hpp"
#include "storage/catalog/lookup_key.hpp"
#include "storage/catalog/names.hpp"
#include "storage/catalog/sqlite.hpp"
#include "storage/fs/file_lock.hpp"
#include "storage/fs/files.hpp"
#include "storage/fs/path_text.hpp"
#include "storage/trash/refusals.hpp"
#include "storage/write/staged_output.hpp"

namespace trotter {
namespace {

using Row = Sqlite::Row;

constexpr std::string_view schema_version = "1";
/// Later partition keys do not narrow a search.
constexpr size_t indexed_keys = 4;
constexpr size_t most_filter_values = 1000;

constexpr std::string_view schema = R"(
CREATE TABLE databases (name TEXT PRIMARY KEY, definition TEXT) WITHOUT ROWID;
CREATE TABLE functions (db TEXT, name TEXT, definition TEXT, PRIMARY KEY (db, name)) WITHOUT ROWID;
CREATE TABLE tables (id INTEGER PRIMARY KEY, db TEXT, name TEXT, definition TEXT, UNIQUE (db, name));
CREATE TABLE partitions (table_id INTEGER, name TEXT, key0 TEXT, key1 TEXT, key2 TEXT, key3 TEXT, definition TEXT,
                         UNIQUE (table_id, name));
CREATE INDEX by_key0 ON partitions (table_id, key0, key1, key2, key3);
CREATE INDEX by_key1 ON partitions (table_id, key1, key2, key3);
CREATE INDEX by_key2 ON partitions (table_id, key2, key3);
CREATE INDEX by_key3 ON partitions (table_id, key3);
CREATE TABLE folders (table_id INTEGER, part TEXT, path TEXT, PRIMARY KEY (table_id, part, path)) WITHOUT ROWID;
CREATE INDEX by_path ON folders (path);
)";

struct ProcessLock final : CatalogLock {
  ProcessLock(const std::string& path, LockMode mode)
      : held{path, mode == LockMode::write ? FileLock::Mode::exclusive : FileLock::Mode::shared} {}
  FileLock held;
};

struct ThreadLock final : CatalogLock {
  explicit ThreadLock(std::mutex& mutex) : held{mutex} {}
  std::scoped_lock<std::mutex> held;
};

class SqliteCatalog final : public Catalog {
 public:
  SqliteCatalog(std::string folder, const Environment& environment)
      : folder_{std::move(folder)}, environment_{environment} {}

  std::vector<std::string> database_names() override { return select("SELECT name FROM databases ORDER BY name", {}); }

  std::optional<Database> find_database(const std::string& name) override {
    return first(definitions<Database>("database", "SELECT definition FROM databases WHERE name = ?", {name}));
  }

  std::vector<std::string> table_names(const std::string& database) override {
    return select("SELECT name FROM tables WHERE db = ? ORDER BY name", {database});
  }

  std::optional<Table> find_table(const TableName& name) override {
    return first(select("SELECT definition FROM tables WHERE db = ? AND name = ?", {name.database, name.table}))
        .transform(decode_table);
  }

  std::vector<Partition> partitions(const Table& table, const PartitionFilter& filter) override {
    std::vector<std::string> parameters{table.name.database, table.name.table};
    std::string conditions;
    size_t first_key = indexed_keys;
    for (const auto& [key, values] : filter) {
      const auto wanted = key < indexed_keys && values.size() <= most_filter_values
                              ? keys_to_search(table.partition_keys.at(key).type, values)
                              : std::vector<std::string>{};
      if (!wanted.empty()) {
        conditions += fmt::format(" AND key{} IN (?", key);
        for (size_t count = 1; count < wanted.size(); ++count) {
          conditions += ",?";
        }
        conditions += ')';
        parameters.insert(parameters.end(), wanted.begin(), wanted.end());
        first_key = std::min(first_key, key);
      }
    }
    const std::string index = conditions.empty() ? "" : fmt::format("INDEXED BY by_key{}", first_key);
    return select_partitions(index, conditions, {parameters.begin(), parameters.end()});
  }

  std::optional<Partition> find_partition(const Table& table, const PartitionValues& values) override {
    return first(select_partitions(
        "", " AND name = ?", {table.name.database, table.name.table, partition_name(table.partition_keys, values)}));
  }

  std::vector<StoredFunction> functions(const std::string& database) override {
    return definitions<StoredFunction>("function", "SELECT definition FROM functions WHERE db = ? ORDER BY name",
                                       {database});
  }

  std::vector<FolderUse> uses_near(const std::string& folder) override {
    std::vector<FolderUse> uses;
    const auto add = [&](Row row) {
      FolderUse& use = uses.emplace_back(std::string{row[0]}, TableName{std::string{row[1]}, std::string{row[2]}});
      for (const std::string_view part : split_words(row[3], '/')) {
        use.partition.push_back(unescape_partition_text(part.substr(part.find('=') + 1)));
      }
    };
    const std::string query = "SELECT path, db, name, part FROM folders JOIN tables ON id = table_id WHERE ";
    const std::scoped_lock guard{mutex_};
    Sqlite& sqlite = connect();
    for (std::string path : spellings(folder)) {
      // The byte after `/` is `0`.
      const std::string stem = path == "/" ? "" : path;
      sqlite.run(query + "path > ? AND path < ?", {stem + '/', stem + '0'}, add);
      for (bool more = true; more; path = parent_path(path)) {
        sqlite.run(query + "path = ?", {path}, add);
        more = path != "/";
      }
    }
    return uses;
  }

  void apply(std::span<const CatalogChange> changes) override {
    const std::scoped_lock guard{mutex_};
    connect().run_script("BEGIN IMMEDIATE");
    try {
      for (const CatalogChange& change : changes) {
        std::visit([&](const auto& each) { make(each); }, change);
      }
      sqlite_->commit();
      if (awaits_file()) {
        // Publishing a whole file takes two syncs, where a first transaction would take five.
        publish_file(file_path(), sqlite_->image(), environment_);
      }
    } catch (...) {
      if (folder_.empty()) {
        sqlite_->run_script("ROLLBACK");
      } else {
        sqlite_.reset();
        on_file_ = false;
      }
      throw;
    }
  }

  std::unique_ptr<CatalogLock> lock(std::span<const TableName> /*tables*/, LockMode mode) override {
    if (folder_.empty()) {
      return std::make_unique<ThreadLock>(table_mutex_);
    }
    std::vector<std::string> made;
    make_folders(*environment_.files, folder_, &made);
    for (const std::string& folder : made) {
      environment_.files->sync(parent_path(folder));
    }
    return std::make_unique<ProcessLock>(join_path(folder_, "catalog.lock"), mode);
  }

  [[nodiscard]] std::string commit_folder() const override { return folder_.empty() ? "" : commits_folder(folder_); }

 private:
  template <class Item>
  static std::optional<Item> first(std::vector<Item> items) {
    return items.empty() ? std::nullopt : std::optional{std::move(items.front())};
  }

  [[nodiscard]] std::string file_path() const { return catalog_file(folder_); }
  [[nodiscard]] bool awaits_file() const { return !folder_.empty() && !on_file_; }

  /// Until some process makes the file, an empty catalog in memory stands for it.
  Sqlite& connect() {
    if (awaits_file() && environment_.files->status(file_path())) {
      sqlite_.reset();
      auto sqlite = std::make_unique<Sqlite>(file_path());
      sqlite->run("PRAGMA user_version", {}, [&](Row row) { check_version(row[0]); });
      // A journal that is deleted, rather than emptied, can come back after a power cut and undo a commit.
      sqlite->run_script("PRAGMA synchronous = FULL; PRAGMA journal_mode = TRUNCATE");
      sqlite_ = std::move(sqlite);
      on_file_ = true;
    } else if (!sqlite_) {
      sqlite_ = std::make_unique<Sqlite>("");
      sqlite_->run_script(fmt::format("{} PRAGMA user_version = {}", schema, schema_version));
      make(change::PutDatabase{{.name = "default", .comment = "Default Hive database", .owner = "public"}});
    }
    return *sqlite_;
  }

  void check_version(std::string_view version) const {
    if (version == "0") {
      fail("{} is not a catalog that trotter made", quote(file_path()));
    }
    if (version != schema_version) {
      throw Error{{.message = fmt::format("the catalog {} has version {}, and this trotter knows only version {}",
                                          quote(file_path()), version, schema_version),
                   .hint = "use the newer trotter that wrote it, or another TROTTER_HOME"}};
    }
  }

  std::vector<std::string> select(const std::string& sql, const std::vector<std::string_view>& parameters) {
    std::vector<std::string> values;
    const std::scoped_lock guard{mutex_};
    connect().run(sql, parameters, [&](Row row) { values.emplace_back(row[0]); });
    return values;
  }

  template <class Item>
  std::vector<Item> definitions(std::string_view kind, const std::string& sql,
                                const std::vector<std::string_view>& parameters) {
    std::vector<Item> items;
    for (const std::string& text : select(sql, parameters)) {
      items.push_back(archive::decode<Item>(kind, text));
    }
    return items;
  }

  std::vector<Partition> select_partitions(std::string_view index, std::string_view conditions,
                                           const std::vector<std::string_view>& parameters) {
    return definitions<Partition>("partition",
                                  fmt::format("SELECT definition FROM partitions {} WHERE table_id = "
                                              "(SELECT id FROM tables WHERE db = ? AND name = ?){} ORDER BY name",
                                              index, conditions),
                                  parameters);
  }

  /// A folder as it is named, and as it is reached through no link.
  [[nodiscard]] std::set<std::string> spellings(const std::string& folder) const {
    return {folder, path_through_no_link(*environment_.files, folder)};
  }

  void set_folder(std::string_view id, std::string_view partition, const std::string& folder) {
    sqlite_->run("DELETE FROM folders WHERE table_id = ? AND part = ?", {id, partition});
    for (const std::string& path : folder.empty() ? std::set<std::string>{} : spellings(folder)) {
      sqlite_->run("INSERT INTO folders VALUES (?, ?, ?)", {id, partition, path});
    }
  }

  struct StoredTable {
    std::string id;
    std::vector<TableColumn> keys;
  };

  StoredTable stored(const TableName& name) {
    StoredTable table;
    sqlite_->run("SELECT id, definition FROM tables WHERE db = ? AND name = ?", {name.database, name.table},
                 [&](Row row) { table = {std::string{row[0]}, decode_table(row[1]).partition_keys}; });
    return table;
  }

  void make(const change::PutDatabase& put) {
    sqlite_->run("REPLACE INTO databases VALUES (?, ?)",
                 {put.database.name, archive::encode("database", put.database)});
  }

  void make(const change::RemoveDatabase& remove) {
    sqlite_->run("DELETE FROM functions WHERE db = ?", {remove.name});
    sqlite_->run("DELETE FROM databases WHERE name = ?", {remove.name});
  }

  void make(const change::PutTable& put) {
    const TableName& name = put.table.name;
    sqlite_->run(
        "INSERT INTO tables (db, name, definition) VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET definition = ?3",
        {name.database, name.table, encode_table(put.table)});
    set_folder(stored(name).id, "", put.table.storage.location);
  }

  void make(const change::RenameTable& rename) {
    std::optional<Table> table;
    sqlite_->run("UPDATE tables SET db = ?, name = ? WHERE db = ? AND name = ? RETURNING definition",
                 {rename.to.database, rename.to.table, rename.from.database, rename.from.table},
                 [&](Row row) { table = decode_table(row[0]); });
    if (table) {
      table->name = rename.to;
      make(change::PutTable{std::move(*table)});
    }
  }

  void make(const change::RemoveTable& remove) {
    const std::string id = stored(remove.name).id;
    sqlite_->run("DELETE FROM folders WHERE table_id = ?", {id});
    sqlite_->run("DELETE FROM partitions WHERE table_id = ?", {id});
    sqlite_->run("DELETE FROM tables WHERE id = ?", {id});
  }

  void make(const change::PutPartitions& put) {
    const auto [id, keys] = stored(put.table);
    if (id.empty()) {
      fail("there is no table {}", quote(put.table.text()));
    }
    for (const Partition& partition : put.partitions) {
      const std::string name = partition_name(keys, partition.values);
      std::array<std::string, indexed_keys> lookup;
      for (size_t key = 0; key < std::min(keys.size(), indexed_keys); ++key) {
        lookup[key] = lookup_key(keys[key].type, partition.values.at(key));
      }
      sqlite_->run("REPLACE INTO partitions VALUES (?, ?, ?, ?, ?, ?, ?)",
                   {id, name, lookup[0], lookup[1], lookup[2], lookup[3], archive::encode("partition", partition)});
      set_folder(id, name, partition.storage.location);
    }
  }

  void make(const change::RemovePartitions& remove) {
    const auto [id, keys] = stored(remove.table);
    for (const PartitionValues& values : remove.partitions) {
      const std::string name = partition_name(keys, values);
      sqlite_->run("DELETE FROM partitions WHERE table_id = ? AND name = ?", {id, name});
      set_folder(id, name, "");
    }
  }

  void make(const change::PutFunction& put) {
    sqlite_->run("REPLACE INTO functions VALUES (?, ?, ?)",
                 {put.function.database, put.function.name, archive::encode("function", put.function)});
  }

  void make(const change::RemoveFunction& remove) {
    sqlite_->run("DELETE FROM functions WHERE db = ? AND name = ?", {remove.database, remove.name});
  }

  std::string folder_;
  const Environment& environment_;
  std::mutex mutex_;
  /// The lock of a catalog in memory.
  std::mutex table_mutex_;
  std::unique_ptr<Sqlite> sqlite_;
  bool on_file_ = false;
};

}  // namespace

std::unique_ptr<Catalog> open_sqlite_catalog(std::string folder, const Environment& environment) {
  return std::make_unique<SqliteCatalog>(std::move(folder), environment);
}

std::string catalog_file(const std::string& folder) {
  return join_path(folder, "catalog.db");
}

std::string commits_folder(const std::string& folder) {
  return join_path(folder, "commits");
}

}  // namespace trotter
