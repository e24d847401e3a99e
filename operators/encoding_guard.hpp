#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "lang/plan/structure.hpp"
#include "operators/lower.hpp"
#include "runtime/text/stray_bytes.hpp"
#include "storage/scan/line_source.hpp"

namespace trotter {

/// Stops a job that would store U+FFFD in place of bytes that are not text, or take different keys for one. A job that
/// only prints rows goes on, as in Pig and Hive, with a warning. `trotter.encoding.errors` chooses otherwise.
class EncodingGuard final : public StrayByteListener {
 public:
  /// The plan is optimised. It, `inputs` and `execution` must outlive this object.
  EncodingGuard(const plan::Plan& plan, const plan::Graph& graph, const ScanInputs& inputs, const Execution& execution);

  void hear(std::string_view word, std::string_view encoding) override;

 private:
  enum class Response : uint8_t { ignore, warn, refuse };

  struct Place {
    /// `path:line`, or as much of that as is known.
    std::string text;
    std::string_view fix;
  };

  [[nodiscard]] Place find_place(std::string_view word) const;
  [[nodiscard]] std::optional<Place> find_in_file(const InputFile& file, std::string_view word) const;
  [[nodiscard]] Place place_in_chunk(const LineChunk& chunk, size_t at) const;

  const plan::Plan& plan_;
  const ScanInputs& inputs_;
  const Execution& execution_;
  std::atomic<Response> response_;
  std::mutex mutex_;
  std::optional<Diagnostic> refusal_;
};

}  // namespace trotter
