// An aggregate's states are Lua values, in the interpreter of the thread that last used them. Another thread that needs
// one has it saved there, and restores it in its own. So users' code runs on every thread, and each holds one lock.

#include <utility>

#include "udf/lua/interpreter.hpp"
#include "udf/lua/routine.hpp"

namespace trotter::lua {
namespace {

/// Where a state is: in an interpreter's slot, in saved bytes, or nowhere yet.
struct Place {
  const void* address;
  int32_t slot;
  uint32_t saved_size;

  [[nodiscard]] Interpreter* holder() const {
    return slot == 0 ? nullptr : static_cast<Interpreter*>(const_cast<void*>(address));
  }
  [[nodiscard]] std::string_view saved() const { return {static_cast<const char*>(address), saved_size}; }
  static Place of(std::string_view saved) {
    return {saved.empty() ? nullptr : saved.data(), 0, static_cast<uint32_t>(saved.size())};
  }
};

class LuaAggregator final : public Aggregator {
 public:
  explicit LuaAggregator(Routine routine) : routine_{std::move(routine)} {}

  [[nodiscard]] size_t state_size() const override { return sizeof(Place); }
  [[nodiscard]] bool is_flat() const override { return false; }

  void update(States states, const Batch& arguments, Arena& /*heap*/, Arena& scratch) const override {
    Interpreter& lua = routine_.interpreter();
    const auto slots = bring_here(states, lua, scratch);
    const std::scoped_lock lock{lua.mutex};
    run(lua, "step", slots, scratch, arguments.columns);
  }

  void merge(States into, States from, Arena& heap) const override {
    Arena scratch{heap.budget()};
    const auto targets = scratch.allocate_span<char*>(into.size());
    const auto sources = scratch.allocate_span<char*>(into.size());
    size_t count = 0;
    for (size_t row = 0; row < into.size(); ++row) {
      const Place source = from.at<Place>(row);
      if (into.at<Place>(row).address == nullptr) {
        into.at<Place>(row) = source.saved_size == 0 ? source : Place::of(heap.copy(source.saved()));
      } else if (source.address != nullptr) {
        targets[count] = into.groups[row];
        sources[count++] = from.groups[row];
      }
    }
    Interpreter& lua = routine_.interpreter();
    const auto slots = bring_here({targets.first(count), into.offset}, lua, scratch);
    const auto others = bring_here({sources.first(count), from.offset}, lua, scratch);
    const std::scoped_lock lock{lua.mutex};
    lua.frame.other_slots = others.data();
    run(lua, "merge", slots, scratch);
    lua.return_slots(others);
  }

  Vector finish(States states, Arena& scratch) const override {
    if (states.size() == 0) {
      return null_vector(routine_.result().type, 0, scratch);
    }
    Interpreter& lua = routine_.interpreter();
    const auto slots = bring_here(states, lua, scratch);
    const std::scoped_lock lock{lua.mutex};
    run(lua, "finish", slots, scratch);
    lua.return_slots(slots);
    return routine_.collect(lua, scratch);
  }

  std::span<const std::string_view> save(States states, Arena& scratch) const override {
    save_from_others(states, nullptr, scratch);
    const auto saved = scratch.allocate_span<std::string_view>(states.size());
    for (size_t row = 0; row < states.size(); ++row) {
      saved[row] = states.at<Place>(row).saved_size == 0 ? scratch.copy("") : states.at<Place>(row).saved();
    }
    return saved;
  }

  void restore(States states, std::span<const std::string_view> saved, Arena& /*heap*/) const override {
    for (size_t row = 0; row < states.size(); ++row) {
      states.at<Place>(row) = Place::of(saved[row]);
    }
  }

 private:
  void run(Interpreter& lua, std::string_view loop, std::span<const int32_t> slots, Arena& scratch,
           std::span<const Vector> arguments = {}) const {
    if (!slots.empty()) {
      lua.frame.slots = slots.data();
      routine_.run(lua, loop, {arguments, slots.size()}, scratch);
    }
  }

  /// Turns the states that any interpreter but `own` holds into bytes in `scratch`.
  void save_from_others(States states, const Interpreter* own, Arena& scratch) const {
    const auto places = scratch.allocate_span<Place*>(states.size());
    const auto slots = scratch.allocate_span<int32_t>(states.size());
    for (size_t first = 0; first < states.size(); ++first) {
      Interpreter* const holder = states.at<Place>(first).holder();
      if (holder == nullptr || holder == own) {
        continue;
      }
      size_t count = 0;
      for (size_t row = first; row < states.size(); ++row) {
        if (Place& place = states.at<Place>(row); place.holder() == holder) {
          places[count] = &place;
          slots[count++] = std::exchange(place, {}).slot;
        }
      }
      const std::scoped_lock lock{holder->mutex};
      int32_t* sizes = holder->frame.sizes = scratch.allocate<int32_t>(count);
      run(*holder, "save", slots.first(count), scratch);
      if (own == nullptr) {
        holder->note_spill(count);
      }
      holder->return_slots(slots.first(count));
      std::string_view bytes = scratch.copy(holder->frame.text);
      for (size_t i = 0; i < count; bytes.remove_prefix(sizes[i++])) {
        *places[i] = Place::of(bytes.substr(0, sizes[i]));
      }
    }
  }

  /// The slot of each state in `lua`, after starting, restoring or fetching those that it lacks.
  std::span<const int32_t> bring_here(States states, Interpreter& lua, Arena& scratch) const {
    const auto slots = scratch.allocate_span<int32_t>(states.size());
    bool lacks_any = false;
    for (size_t row = 0; row < slots.size(); ++row) {
      slots[row] = states.at<Place>(row).slot;
      lacks_any |= states.at<Place>(row).address != &lua;
    }
    if (!lacks_any) {
      return slots;
    }
    save_from_others(states, &lua, scratch);

    const auto started = scratch.allocate_span<int32_t>(slots.size());
    const auto restored = scratch.allocate_span<int32_t>(slots.size());
    const auto saved = scratch.allocate_span<std::string_view>(slots.size());
    size_t start_count = 0;
    size_t restore_count = 0;
    const std::scoped_lock lock{lua.mutex};
    for (size_t row = 0; row < slots.size(); ++row) {
      Place& place = states.at<Place>(row);
      if (place.slot == 0) {
        saved[restore_count] = place.saved();
        const int32_t slot = lua.take_slot();
        (place.address == nullptr ? started[start_count++] : restored[restore_count++]) = slot;
        place = {&lua, slot, 0};
      }
      slots[row] = place.slot;
    }
    run(lua, "init", started.first(start_count), scratch);
    lua.frame.saved = saved.data();
    run(lua, "restore", restored.first(restore_count), scratch);
    return slots;
  }

  Routine routine_;
};

}  // namespace

std::shared_ptr<const Aggregator> make_aggregator(Routine routine) {
  return std::make_shared<LuaAggregator>(std::move(routine));
}

}  // namespace trotter::lua
