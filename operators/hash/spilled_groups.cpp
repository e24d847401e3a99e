#include "operators/hash/spilled_groups.hpp"

#include <algorithm>

#include "operators/operator.hpp"
#include "runtime/spill/spill_space.hpp"

namespace trotter {

static_assert(GroupTable::partition_count == SpilledPartitions::usual_count);

SpilledGroups::SpilledGroups(RecordLayout layout, std::span<const Measure> measures, Execution& execution)
    : layout_{layout}, file_{execution} {
  std::ranges::copy_if(measures, std::back_inserter(saved_),
                       [](const Measure& measure) { return !measure.aggregator->is_flat(); });
}

void SpilledGroups::take(GroupTable& table, Worker& worker) {
  ByteBuffer buffer{worker.execution.memory};
  for (size_t partition = 0; partition < GroupTable::partition_count; ++partition) {
    const Arena::Scope scope{worker.scratch};
    const auto records = worker.scratch.allocate_span<char*>(table.partition_size(partition));
    table.list(partition, records.data());
    in_batches(records.size(), worker,
               [&](size_t start, size_t count) { write(records.subspan(start, count), buffer, worker.scratch); });
    partitions_.add(partition, buffer, records.size());
  }
  table.clear();
  worker.scratch.shrink();
}

void SpilledGroups::write(std::span<char* const> records, ByteBuffer& out, Arena& scratch) const {
  const auto saved = scratch.allocate_span<const std::string_view*>(saved_.size());
  std::ranges::transform(saved_, saved.begin(), [&](const Measure& measure) {
    return measure.aggregator->save({records, measure.offset}, scratch).data();
  });
  for (size_t row = 0; row < records.size(); ++row) {
    const std::string_view record{records[row], layout_.key(records[row]).text().end()};
    size_t size = record.size();
    for (const std::string_view* states : saved) {
      size += sizeof(uint64_t) + states[row].size();
    }
    char* start = append_record(out, size);
    char* to = copy_padded(start, record);
    for (size_t i = 0; i < saved.size(); ++i) {
      std::memset(start + saved_[i].offset, 0, saved_[i].aggregator->state_size());
      to = std::ranges::copy(saved[i][row], store<uint64_t>(to, saved[i][row].size())).out;
    }
  }
}

std::span<char*> SpilledGroups::load_all(const SpillFile& file, const SpilledRecords& spilled, Arena& heap,
                                         Worker& worker) const {
  const auto records = heap.allocate_span<char*>(spilled.count);
  auto next = records.begin();
  for (const Extent& extent : spilled.extents) {
    const Arena::Scope scope{worker.scratch};
    next = std::ranges::copy(list_records(file.read(extent, heap), worker.scratch), next).out;
  }
  in_batches(saved_.empty() ? 0 : records.size(), worker, [&](size_t start, size_t count) {
    const auto some = records.subspan(start, count);
    const auto saved = worker.scratch.allocate_span<std::string_view>(count);
    std::ranges::transform(some, saved.begin(), [&](const char* record) { return layout_.key(record).text(); });
    for (const Measure& measure : saved_) {
      for (std::string_view& bytes : saved) {
        bytes = {bytes.end() + sizeof(uint64_t), load<uint64_t>(bytes.end())};
      }
      measure.aggregator->restore({some, measure.offset}, saved, heap);
    }
  });
  return records;
}

void SpilledGroups::read(const SpilledRecords& spilled, Worker& worker,
                         const std::function<void(std::span<char*>, Arena&)>& visit) const {
  const auto read_whole = [&](const SpillFile& file, const SpilledRecords& records) {
    const Arena::Scope scope{worker.scratch};
    Arena heap{worker.execution.memory};
    visit(load_all(file, records, heap, worker), heap);
  };
  const size_t count = parts_needed(spilled, spill_share(worker.execution));
  if (count == 1) {
    read_whole(file_, spilled);
    return;
  }
  SpillFile file{worker.execution};
  SpilledPartitions parts{file, count};
  split_records(file_, spilled, parts, worker);
  for (size_t part = 0; part < count; ++part) {
    read_whole(file, parts[part]);
  }
}

}  // namespace trotter
