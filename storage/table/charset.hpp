#pragma once

#include <iconv.h>

#include <optional>
#include <string>
#include <string_view>

#include "runtime/memory/byte_buffer.hpp"
#include "storage/table/layout.hpp"

namespace trotter::tables {

/// `charset`, unless that is UTF-8.
std::optional<std::string> unless_utf8(const std::optional<std::string>& charset);
/// The layout's `serialization.encoding`, unless that is UTF-8.
std::optional<std::string> foreign_charset(const FileLayout& layout);

/// Converts text between UTF-8 and another character set. One thread uses it at a time; copies share nothing.
class Transcoder {
 public:
  enum class Way : uint8_t { to_utf8, from_utf8 };

  /// Throws Error if there is no such set, or if its lines do not end as ASCII's do.
  Transcoder(std::string charset, Way way);
  Transcoder(const Transcoder& other) : Transcoder{other.charset_, other.way_} {}
  ~Transcoder();

  /// Appends `text`. What has no equivalent becomes U+FFFD or `?`, as in Java, and then it gives false. Bytes that
  /// are not of the set are stray bytes, so the job may refuse them.
  bool convert(std::string_view text, ByteBuffer& out);

 private:
  std::string charset_;
  Way way_;
  iconv_t state_;
};

}  // namespace trotter::tables
