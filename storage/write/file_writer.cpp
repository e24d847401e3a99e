#include "storage/write/file_writer.hpp"

namespace trotter {

FileWriter::FileWriter(std::unique_ptr<WritableFile> file, const Codec* codec)
    : file_{std::move(file)}, compressor_{codec ? codec->make_compressor() : nullptr} {}

void FileWriter::write(std::string_view bytes) {
  constexpr size_t member_bytes = 256 << 10;
  if (!compressor_) {
    append(bytes);
    return;
  }
  gathered_.append(bytes);
  if (gathered_.size() >= member_bytes) {
    compress_gathered();
  }
}

void FileWriter::write_compressed(std::string_view members) {
  if (!members.empty() && !gathered_.empty()) {
    compress_gathered();
  }
  append(members);
}

void FileWriter::close() {
  // Even an empty file needs one member to be valid.
  if (compressor_ && (!gathered_.empty() || size_ == 0)) {
    compress_gathered();
  }
  file_->close();
}

void FileWriter::compress_gathered() {
  ByteBuffer member;
  compressor_->compress(gathered_.view(), member);
  gathered_.clear();
  append(member.view());
}

void FileWriter::append(std::string_view bytes) {
  file_->append(bytes);
  size_ += bytes.size();
}

}  // namespace trotter
