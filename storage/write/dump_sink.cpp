#include <atomic>

#include "storage/format/delimited/delimited_printer.hpp"
#include "storage/format/format.hpp"
#include "storage/fs/console.hpp"
#include "storage/write/ordered_sink.hpp"

namespace trotter {
namespace {

class DumpSink final : public OrderedSink {
 public:
  using OrderedSink::OrderedSink;

  [[nodiscard]] bool satisfied() const override { return reader_left_; }

 private:
  void deliver(const Piece& piece) override { reader_left_ = reader_left_ || !write_output(piece.plain.view()); }

  std::atomic<bool> reader_left_ = false;
};

}  // namespace

std::unique_ptr<Sink> make_dump_sink(bool has_schema, bool with_tabs) {
  const RowSyntax syntax = with_tabs ? RowSyntax{} : tuple_syntax;
  return std::make_unique<DumpSink>([has_schema, syntax](const Batch& batch, ByteBuffer& out, Arena& scratch) {
    print_delimited(batch, has_schema, syntax, out, scratch);
  });
}

}  // namespace trotter
