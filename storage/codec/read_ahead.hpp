#pragma once

#include <memory>

#include "storage/codec/byte_stream.hpp"

namespace trotter {

/// The same bytes, for a codec that one thread must run. A thread with nothing else to do takes it over in
/// `work_ahead`, and keeps it for as long as the readers keep up. So the codec never waits for a turn to change hands,
/// and its window stays in one core's cache.
std::unique_ptr<ByteStream> read_ahead(std::unique_ptr<ByteStream> bytes);

}  // namespace trotter
