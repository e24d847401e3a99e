#pragma once

#include <memory>
#include <orc/OrcFile.hh>
#include <string>

#include "runtime/error.hpp"
#include "storage/table/table_format.hpp"

// The library's files, memory and errors, as trotter's.

namespace trotter::orc_files {

/// Returns `work()`. Whatever it throws becomes an Error that names the file.
template <class Work>
decltype(auto) reading(const InputFile& input, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    Diagnostic named = error.diagnostic();
    named.message = fmt::format("cannot read {} as ORC: {}", quote(input.path), named.message);
    throw Error{std::move(named)};
  } catch (const std::exception& error) {
    fail("cannot read {} as ORC: it is truncated or corrupt ({})", quote(input.path), error.what());
  }
}

/// Charges a budget, pads what it gives as vectors need, and refuses a size that only a corrupt file could ask for.
class Pool final : public orc::MemoryPool {
 public:
  Pool(MemoryBudget& budget, const InputFile& input);

  char* malloc(uint64_t size) override;
  void free(char* bytes) override;

 private:
  MemoryBudget& budget_;
  uint64_t largest_;
};

/// Given a `tail`, as `getSerializedFileTail` makes them, it reads that in place of the file's. The first three
/// arguments must outlive the reader.
std::unique_ptr<orc::Reader> open_reader(ReadableFile& file, const InputFile& input, orc::MemoryPool& pool,
                                         const std::string& tail = {});

// The parts of OrcModule.
std::unique_ptr<Source> scan(const tables::FileLayout& layout, tables::FileScan request,
                             const Environment& environment);
tables::FileEncoding encoding(const tables::FileLayout& layout, tables::Unfit unfit, const Environment& environment);

}  // namespace trotter::orc_files
