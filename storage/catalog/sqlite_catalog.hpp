#pragma once

#include <memory>
#include <string>

#include "runtime/environment.hpp"
#include "storage/catalog/catalog.hpp"

namespace trotter {

/// The catalog in `folder`, which needs no set-up: no file is made before the first change. With no folder, it is in
/// memory and private. One lock covers all its tables. The environment must outlive it.
std::unique_ptr<Catalog> open_sqlite_catalog(std::string folder, const Environment& environment);

}  // namespace trotter
