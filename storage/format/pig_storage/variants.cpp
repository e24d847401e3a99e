// The formats that are PigStorage, or its printer, under another name.

#include "storage/format/delimited/delimited_printer.hpp"
#include "storage/format/pig_storage/pig_storage.hpp"
#include "storage/format/rows/parts.hpp"

namespace trotter {

FormatEntry pig_storage_schema_format() {
  static constexpr std::string_view usage = "PigStorageSchema([delimiter])";
  static constexpr auto with_schema = [](const std::vector<std::string>& options) {
    expect_options(options, 0, 1, usage);
    return std::vector<std::string>{options.empty() ? "\t" : options[0], "-schema"};
  };
  return {.names = {"org.apache.pig.piggybank.storage.PigStorageSchema"},
          .usage = usage,
          .summary = "PigStorage with the option `-schema`.",
          .make_loader =
              [](const auto& options, const auto& locations, const Environment& environment) {
                return pig_storage_format().make_loader(with_schema(options), locations, environment);
              },
          .make_storer =
              [](const auto& options, const Environment& environment) {
                return pig_storage_format().make_storer(with_schema(options), environment);
              }};
}

FormatEntry pig_dump_format() {
  static constexpr std::string_view usage = "PigDump()";
  static constexpr auto describe = [](const StoreRequest& request) {
    return FolderFormat{
        .encoder = [has_schema = request.schema.has_value()](const Batch& batch, ByteBuffer& out, Arena& scratch) {
          print_delimited(batch, has_schema, tuple_syntax, out, scratch);
        }};
  };
  return {.names = {"PigDump"},
          .usage = usage,
          .summary = "Each row as DUMP prints it.",
          .make_storer = [](const auto& options, const Environment& environment) {
            expect_options(options, 0, 0, usage);
            return make_file_storer(describe, Content::text, environment);
          }};
}

}  // namespace trotter
