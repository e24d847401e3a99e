#pragma once

#include <map>

#include "storage/format/format.hpp"

// Pushing the fields of tuples down into a scan.

namespace trotter {

/// Which fields of a tuple are read, by position. With none listed, all of the value is.
struct FieldUse {
  std::map<size_t, FieldUse> fields;
};

/// `type` without the fields that are not read.
Type used_part(Type type, const FieldUse& use);

/// A loader that can save work on tuples of which only some fields are read. It may give null for the others.
class NestedLoader : public Loader {
 public:
  /// It is called before `scan`. `columns` is the use of the scan's rows.
  void use_only(FieldUse columns) { columns_ = std::move(columns); }

 protected:
  /// What is read of the column at `position`, whose tuples are as in `type`.
  [[nodiscard]] Type used_type(size_t position, Type type) const {
    const auto use = columns_.fields.find(position);
    return use == columns_.fields.end() ? type : used_part(type, use->second);
  }

 private:
  FieldUse columns_;
};

}  // namespace trotter
