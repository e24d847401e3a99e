#pragma once

#include <cstdint>
#include <string_view>

// What the engine and Lua share. library/bridge.lua declares the same structs, and reads a string_view as a size and
// then a pointer.

namespace trotter::lua {

/// A datetime, date or timestamp.
struct Moment {
  enum class Style : uint16_t { zoned, timestamp, date };

  /// Since 1970, on a clock with no zone unless the style is `zoned`.
  double millis = 0;
  /// Past that millisecond.
  int32_t nanos = 0;
  uint16_t zone = 0;
  Style style = Style::zoned;
};

/// One node of a type. A type's nodes are listed parents first.
struct Column {
  const void* data;
  /// Never absent.
  const uint8_t* nulls;
  /// These two are only for results. The fields of a tuple have its size.
  int32_t size;
  int32_t capacity;
};

struct Frame {
  /// The operation and its arguments.
  const std::string_view* words;
  int32_t word_count;
  int32_t rows;
  /// The row that is being read, or -1.
  int32_t row;
  const Column* input;
  /// Where each row's state is, and the state to merge into it.
  const int32_t* slots;
  const int32_t* other_slots;
  /// Takes the size of each state that is saved.
  int32_t* sizes;
  /// The states to restore.
  const std::string_view* saved;

  /// The results, whose text slots are ranges of `text`. They last until the next operation.
  const Column* output;
  std::string_view text;

  /// The way back into the engine: see Services.
  void* services;
  int32_t (*serve)(void* services, int32_t service, const char* a, size_t a_size, const char* b, size_t b_size,
                   const char* c, size_t c_size);
  const std::string_view* replies;
};

}  // namespace trotter::lua
