#pragma once

#include <memory>
#include <string_view>

#include "runtime/file_system.hpp"
#include "storage/codec/codec.hpp"

namespace trotter {

/// Writes one file, compressed if there is a codec. One thread uses it at a time.
class FileWriter {
 public:
  FileWriter(std::unique_ptr<WritableFile> file, const Codec* codec);

  /// With a codec, small pieces are gathered so that they compress well.
  void write(std::string_view bytes);
  /// Writes members that one of the codec's compressors made.
  void write_compressed(std::string_view members);
  void close();

  /// The bytes that have reached the file.
  [[nodiscard]] uint64_t size() const { return size_; }

 private:
  void compress_gathered();
  void append(std::string_view bytes);

  std::unique_ptr<WritableFile> file_;
  std::unique_ptr<Compressor> compressor_;
  ByteBuffer gathered_;
  uint64_t size_ = 0;
};

}  // namespace trotter
