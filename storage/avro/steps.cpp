#include "storage/avro/steps.hpp"

#include "storage/avro/boxed.hpp"

namespace trotter::avro {
namespace {

using Op = Step::Op;

/// The cursor goes in and out by value, so that it stays in registers.
Cursor take_other(const Step& step, Cursor bytes, VectorBuilder& values, ByteBuffer& box);

[[gnu::always_inline]] inline void take(const Step& step, Cursor& bytes, VectorBuilder& values, ByteBuffer& box) {
  if (step.null_byte != Step::never_null) {
    // The two branches are the bytes 0 and 2.
    const auto branch = bytes.take_fixed<uint8_t>();
    if ((branch ^ step.null_byte) != 2) {
      if (branch != step.null_byte) {
        reject("a value is not one that its union or enum has");
      }
      if (step.op < Op::skip_number) {
        values.append_null();
      }
      return;
    }
  }
  switch (step.op) {
    case Op::boolean: return values.append(take_boolean(bytes));
    case Op::int32: return values.append(take_int(bytes));
    case Op::int64: return values.append(take_long(bytes));
    case Op::float32: return values.append(load<float>(bytes.take(4).data()));
    case Op::float64: return values.append(load<double>(bytes.take(8).data()));
    case Op::bytes: return values.append(take_bytes(bytes));
    case Op::skip_number: take_long(bytes); return;
    case Op::skip_bytes: take_bytes(bytes); return;
    default: bytes = take_other(step, bytes, values, box);
  }
}

Cursor take_records(const Step& record, Cursor bytes, size_t count, VectorBuilder& tuples, ByteBuffer& box) {
  const std::span<const Step> steps = record.steps;
  VectorBuilder* const fields = &tuples.child();
  for (; count > 0; --count) {
    for (const Step& step : steps) {
      take(step, bytes, fields[step.field], box);
    }
    tuples.end_row();
  }
  return bytes;
}

Cursor take_one(const Step& step, Cursor bytes, VectorBuilder& values, ByteBuffer& box) {
  take(step, bytes, values, box);
  return bytes;
}

Cursor take_other(const Step& step, Cursor bytes, VectorBuilder& values, ByteBuffer& box) {
  switch (step.op) {
    case Op::record: return take_records(step, bytes, 1, values, box);
    case Op::fixed: values.append(bytes.take(step.schema->size)); break;
    case Op::symbol: values.append(static_cast<int32_t>(take_index(bytes, step.schema->symbols.size()))); break;
    case Op::array:
      take_items(bytes, [&] { bytes = take_one(step.steps[0], bytes, values.child(), box); });
      values.end_row();
      break;
    case Op::map:
      take_items(bytes, [&, &entries = values.child()] {
        entries.child(0).append(take_bytes(bytes));
        bytes = take_one(step.steps[0], bytes, entries.child(1), box);
        entries.end_row();
      });
      values.end_row();
      break;
    case Op::choice: {
      const size_t chosen = take_index(bytes, step.steps.size());
      bytes = take_one(step.steps[chosen], bytes, values.child(chosen), box);
      for (size_t i = 0; i < step.steps.size(); ++i) {
        if (i != chosen) {
          values.child(i).append_null();
        }
      }
      values.end_row();
      break;
    }
    case Op::boxed:
      box.clear();
      take_boxed(*step.schema, bytes, box, values.arena());
      box.empty() ? values.append_null() : values.append_copy(box.view());
      break;
    case Op::constant: take_one(step.steps[0], Cursor{step.stored}, values, box); break;
    case Op::refuse: reject(step.stored);
    case Op::skip: skip_value(*step.schema, bytes); break;
    default: values.append_null();
  }
  return bytes;
}

}  // namespace

void run_steps(const Step& step, Cursor& bytes, size_t count, VectorBuilder& values) {
  ByteBuffer box{values.arena().budget()};
  if (step.op == Op::record && step.null_byte == Step::never_null) {
    bytes = take_records(step, bytes, count, values, box);
    return;
  }
  for (; count > 0; --count) {
    bytes = take_one(step, bytes, values, box);
  }
}

}  // namespace trotter::avro
