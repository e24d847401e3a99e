#pragma once

#include <parquet/encoding.h>

#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "runtime/memory/arena.hpp"
#include "storage/parquet/module/hybrid.hpp"
#include "storage/parquet/module/leaf_type.hpp"

namespace trotter::parquet {

/// Turns the values of one leaf's pages into slots. A dictionary is converted and checked once, not for each use.
class ValueDecoder {
 public:
  /// `column` and `pool` must outlive it.
  ValueDecoder(const pq::ColumnDescriptor& column, LeafType type, Pool& pool, MemoryBudget& budget);

  /// Forgets the dictionary.
  void start_chunk();
  /// It keeps a copy.
  void set_dictionary(std::string_view bytes, size_t count);
  /// `bytes` is padded, and must last until the next call.
  void start_page(pq::Encoding::type encoding, std::string_view bytes, int count);

  void read(size_t count, char* out, Arena& arena);
  void skip(size_t count, Arena& arena);

  [[nodiscard]] Type type() const { return type_.type; }
  /// Whether the text that it gives now points into the page.
  [[nodiscard]] bool borrows_page() const { return method_ == Method::plain && type_.type.is_textual(); }
  /// Whether all the text read since the last call was ASCII.
  [[nodiscard]] bool take_ascii();

 private:
  enum class Method : uint8_t { plain, dictionary, boolean_runs, library };

  void read_dictionary(size_t count, char* out, Arena& arena);
  /// Gives false if the values may hold bytes that are not ASCII.
  bool read_raw(size_t count, char* raw, Arena& arena);
  bool read_plain(size_t count, char* raw);
  void read_by_library(size_t count, char* raw, Arena& arena);
  std::string_view take_plain(size_t bytes);
  template <class Take>
  void take_byte_arrays(size_t count, Take take);

  const pq::ColumnDescriptor& column_;
  const pq::Type::type physical_;
  const size_t plain_width_;
  const LeafType type_;
  Pool& pool_;

  Method method_ = Method::plain;
  std::string_view rest_;
  /// Plain booleans are bits, of which this many have been read.
  size_t bits_read_ = 0;
  HybridReader runs_;
  std::unique_ptr<pq::Decoder> library_;
  bool ascii_ = true;

  Arena dictionary_arena_;
  std::optional<Arena::Scope> dictionary_scope_;
  const char* dictionary_ = nullptr;
  size_t dictionary_size_ = 0;
  bool dictionary_ascii_ = false;
};

}  // namespace trotter::parquet
