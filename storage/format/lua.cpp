// Loaders and storers that are written in Lua, and work a line at a time.

#include "storage/format/lua.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "runtime/error.hpp"
#include "runtime/vector/builder.hpp"
#include "storage/format/rows/parts.hpp"
#include "storage/format/rows/reading.hpp"
#include "storage/scan/input_watch.hpp"
#include "udf/core/cast.hpp"
#include "udf/lua/routine.hpp"

namespace trotter {
namespace {

using lua::Routine;

class LuaParser final : public LineBatchParser {
 public:
  LuaParser(std::vector<ScanField> fields, Worker& worker, Routine routine)
      : LineBatchParser{std::move(fields), worker}, routine_{std::move(routine)} {}

 private:
  Batch decode(const Vector& lines, const LineChunk& chunk, Arena& arena) override {
    // An empty line is not a null.
    Vector texts = lines;
    texts.nulls = nullptr;
    Vector rows;
    try {
      rows = routine_.call({{&texts, 1}, texts.size}, arena, &misreads_);
    } catch (const Error& error) {
      const std::optional<size_t> row = routine_.failed_row();
      const bool has_place = row && !lines.is_null(*row);
      throw Error{Diagnostic{
          .message =
              fmt::format("{}: {}", has_place ? chunk.place(lines.text(*row).data()) : chunk.file.path, error.what()),
          .span = error.diagnostic().span,
          .hint = error.diagnostic().hint}};
    }
    count_misreads(arena);
    return pick_columns(fields_, rows.size, rows.fields().size(), [&](size_t at) { return rows.children[at]; }, arena);
  }

  /// As with other loaders, a field that the job does not use is not counted.
  void count_misreads(Arena& arena) const {
    for (const auto& [position, text] : misreads_) {
      if (std::ranges::contains(fields_, position, &ScanField::position) ||
          std::ranges::contains(fields_, ScanField::whole_row, &ScanField::position)) {
        const Field& field = routine_.result().type.fields()[position];
        VectorBuilder texts{Kind::bytes, arena};
        texts.append_copy(text);
        VectorBuilder values{field.type, arena};
        values.append_null();
        note_values(field.name.empty() ? fmt::format("${}", position) : field.name, texts.finish(), values.finish());
      }
    }
  }

  Routine routine_;
  std::vector<lua::Misread> misreads_;
};

Routine bind_routine(const std::string& name, const std::vector<std::string>& options, Type argument,
                     const Environment& environment) {
  return {{.name = name, .arguments = {{.type = argument}}, .options = options, .environment = &environment},
          Routine::Dialect::pig};
}

std::unique_ptr<Loader> make_loader(const Routine& routine) {
  const std::span<const Field> fields = routine.result().type.fields();
  LoaderParts parts{.schema = {{std::from_range, fields}},
                    .untyped_field = Kind::dynamic,
                    .make_parser = parsers<LuaParser>(routine)};
  for (const Field& field : fields) {
    parts.field_types.push_back(field.type);
  }
  return make_file_loader(std::move(parts));
}

RowEncoder make_encoder(const std::string& name, const std::vector<std::string>& options, const StoreRequest& request,
                        const Environment& environment) {
  const Type row_type = request.schema ? Type::tuple(*request.schema) : Type::open_tuple(Kind::dynamic);
  return [routine = bind_routine(name, options, row_type, environment), row_type](const Batch& batch, ByteBuffer& out,
                                                                                  Arena& scratch) {
    const Vector rows = row_type == Kind::tuple ? tuple_vector(row_type, batch.columns, batch.rows, scratch)
                                                : cast_vector(batch[0], row_type, scratch);
    const Vector lines = routine.call({{&rows, 1}, rows.size}, scratch);
    for (size_t row = 0; row < lines.size; ++row) {
      if (!lines.is_null(row)) {
        out.append(lines.text(row));
        out.append('\n');
      }
    }
  };
}

FormatEntry make_entry(const std::string& name) {
  if (name.starts_with(lua::loader_entry)) {
    return {.make_loader = [name](const auto& options, const auto& /*locations*/, const Environment& environment) {
      return make_loader(bind_routine(name, options, Kind::bytes, environment));
    }};
  }
  return {.make_storer = [name](const auto& options, const Environment& environment) {
    const auto describe = [name, options, &environment](const StoreRequest& request) {
      return FolderFormat{.encoder = make_encoder(name, options, request, environment)};
    };
    return make_file_storer(describe, Content::text, environment);
  }};
}

}  // namespace

const FormatEntry* find_lua_format(std::string_view name) {
  if (!name.starts_with(lua::loader_entry) && !name.starts_with(lua::storer_entry)) {
    return nullptr;
  }
  // An entry depends on its name alone, so sessions may share it.
  static std::mutex mutex;
  static std::map<std::string, FormatEntry> entries;
  const std::scoped_lock lock{mutex};
  return &entries.try_emplace(std::string{name}, make_entry(std::string{name})).first->second;
}

}  // namespace trotter
