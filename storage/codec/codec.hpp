#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "runtime/environment.hpp"
#include "runtime/memory/byte_buffer.hpp"
#include "storage/codec/byte_stream.hpp"

namespace trotter {

/// One thread uses it at a time.
class Compressor {
 public:
  virtual ~Compressor() = default;
  /// Appends `bytes` as a whole member. Members from any compressors, joined in order, make a valid file.
  virtual void compress(std::string_view bytes, ByteBuffer& out) = 0;
};

struct Codec {
  std::string_view name;
  std::string_view extension;
  /// Hadoop's class, without its package.
  std::string_view java_name;
  /// `path` is for messages.
  std::unique_ptr<ByteStream> (*decompress)(std::unique_ptr<ByteStream> stored, const std::string& path);
  std::unique_ptr<Compressor> (*make_compressor)();
  /// A faster way for members that are in memory, if the codec has one. It appends to `plain`, or gives false if they
  /// are corrupt.
  bool (*decompress_whole)(std::string_view members, ByteBuffer& plain) = nullptr;
};

/// The codec that a path's extension names, or null. Throws Error for `.lzo`.
const Codec* codec_for_path(std::string_view path);
/// Takes `gzip`, `gz` or a Hadoop class. Throws Error if there is no such codec.
const Codec& codec_named(std::string_view name);
/// The codec that Hadoop's settings name, whether or not they turn compression on.
const Codec& configured_codec(const Settings& settings);
/// What Pig's or Hadoop's settings ask of a STORE, or else what its folder's extension does. Null means none.
const Codec* output_codec(std::string_view folder, const Settings& settings);

}  // namespace trotter
