#include "storage/parquet/module/file_writer.hpp"
#include "storage/parquet/module/scan.hpp"
#include "storage/parquet/parquet.hpp"

extern "C" [[gnu::visibility("default")]] const trotter::parquet::Module* trotter_parquet() {
  using namespace trotter::parquet;
  static constexpr Module entries{scan, read_columns, encoding};
  return &entries;
}
