#pragma once

#include <mutex>
#include <span>
#include <string_view>
#include <vector>

#include "udf/lua/heap.hpp"
#include "udf/lua/services.hpp"
#include "udf/lua/watchdog.hpp"

namespace trotter::lua {

/// One Lua state. It runs the users' code for one thread, but others fetch aggregates' states from it, so hold `mutex`
/// while using it.
class Interpreter {
 public:
  /// All of these must outlive this object.
  Interpreter(const Environment& environment, const FileReader& read_file, Watchdog& watchdog, MemoryBudget& budget);
  ~Interpreter();

  /// Carries out an operation of library/host.lua on `frame`, and gives its text, which lasts until the next. Throws
  /// Error.
  std::string_view run(std::span<const std::string_view> words);
  /// Whether it was cancelled, after which every operation fails.
  [[nodiscard]] bool is_broken() const { return health_ != Health::sound; }

  /// What loaders have added since the caller last emptied it.
  std::vector<Misread>& misreads() { return services_.misreads; }

  /// A place for the state of an aggregate.
  int32_t take_slot();
  void return_slots(std::span<const int32_t> slots) { free_slots_.append_range(slots); }
  [[nodiscard]] size_t state_count() const { return slot_count_ - free_slots_.size(); }
  /// Says that some of the states are being spilled, so that their memory is soon collected.
  void note_spill(size_t states) { spilled_bytes_ += heap.used() / state_count() * states; }

  std::mutex mutex;
  Frame frame{};
  Heap heap;

 private:
  enum class Health : uint8_t { sound, cancelled, abandoned };

  /// `work` gives the status of a protected call.
  void enter(const std::function<int()>& work);
  [[nodiscard]] bool should_collect() const;

  Services services_;
  Watchdog& watchdog_;
  lua_State* state_ = nullptr;
  Health health_ = Health::sound;
  bool has_started_ = false;

  int32_t slot_count_ = 0;
  std::vector<int32_t> free_slots_;
  /// Since the last full collection, and what that left.
  size_t spilled_bytes_ = 0;
  size_t collected_bytes_ = 0;
};

}  // namespace trotter::lua
