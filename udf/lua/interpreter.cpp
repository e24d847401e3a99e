#include "udf/lua/interpreter.hpp"

#include <lua.hpp>

#include "runtime/error.hpp"
#include "udf/lua/library.hpp"

namespace trotter::lua {
namespace {

/// Where the registry holds the two functions that the library's last file returns. luaL_ref uses no negative key.
constexpr int locate_key = -1;
constexpr int operate_key = -2;

int start(lua_State* state) {
  luaL_openlibs(state);
  lua_newtable(state);
  for (const std::string_view source : library_sources()) {
    lua_settop(state, 2);
    if (luaL_loadbuffer(state, source.data(), source.size(), "=trotter") != 0) {
      lua_error(state);
    }
    lua_pushvalue(state, 2);
    lua_pushvalue(state, 1);
    lua_call(state, 2, 2);
  }
  lua_rawseti(state, LUA_REGISTRYINDEX, operate_key);
  lua_rawseti(state, LUA_REGISTRYINDEX, locate_key);
  return 0;
}

int collect(lua_State* state) {
  return lua_gc(state, LUA_GCCOLLECT, 0);
}

Error out_of_memory() {
  return Error{Diagnostic{.message = "Lua has used all the memory that the job may have",
                          .hint = "look for a table that grows without end, or raise trotter.memory"}};
}

}  // namespace

Interpreter::Interpreter(const Environment& environment, const FileReader& read_file, Watchdog& watchdog,
                         MemoryBudget& budget)
    : heap{budget},
      services_{environment, read_file, frame},
      watchdog_{watchdog},
      state_{lua_newstate(Heap::reallocate, &heap)} {
  if (state_ == nullptr) {
    throw out_of_memory();
  }
}

Interpreter::~Interpreter() {
  if (health_ != Health::abandoned) {
    // Closing runs finalisers, which are users' code too.
    (void)watchdog_.run(nullptr, [this] { lua_close(state_); });
  }
}

void Interpreter::enter(const std::function<int()>& work) {
  int status = 0;
  if (health_ == Health::sound && !watchdog_.run(state_, [&] { status = work(); })) {
    health_ = Health::abandoned;
  } else if (health_ == Health::sound && lua_gethook(state_) != nullptr) {
    health_ = Health::cancelled;
  }
  if (is_broken()) {
    fail("the job was cancelled");
  }
  const std::string message = status != 0 && lua_type(state_, -1) == LUA_TSTRING ? lua_tostring(state_, -1) : "error";
  lua_settop(state_, 0);
  if (status != 0) {
    throw status == LUA_ERRMEM ? out_of_memory() : Error{message};
  }
}

// Lua lets garbage grow as large as what is live. Where memory is short, that would make operators spill too soon, and
// again straight after they have.
bool Interpreter::should_collect() const {
  const MemoryBudget& budget = heap.budget();
  return budget.used() > budget.limit() / 2 && heap.used() > 1UZ << 20 &&
         (heap.used() > collected_bytes_ + collected_bytes_ / 2 || spilled_bytes_ > heap.used());
}

std::string_view Interpreter::run(std::span<const std::string_view> words) {
  const auto say = [this](std::span<const std::string_view> texts) {
    frame.words = texts.data();
    frame.word_count = static_cast<int32_t>(texts.size());
    frame.row = -1;
  };
  if (!has_started_) {
    const std::vector<std::string_view> names = Services::names();
    say(names);
    enter([this] { return lua_cpcall(state_, start, &frame); });
    has_started_ = true;
  }
  say(words);
  if (should_collect()) {
    enter([this] { return lua_cpcall(state_, collect, nullptr); });
    collected_bytes_ = heap.used();
    spilled_bytes_ = 0;
  }
  enter([this] {
    lua_rawgeti(state_, LUA_REGISTRYINDEX, locate_key);
    lua_rawgeti(state_, LUA_REGISTRYINDEX, operate_key);
    return lua_pcall(state_, 0, 0, 1);
  });
  return frame.text;
}

int32_t Interpreter::take_slot() {
  if (free_slots_.empty()) {
    return ++slot_count_;
  }
  const int32_t slot = free_slots_.back();
  free_slots_.pop_back();
  return slot;
}

}  // namespace trotter::lua
