#include <algorithm>

#include "storage/commands/actions.hpp"
#include "storage/commands/commands.hpp"
#include "storage/fs/console.hpp"
#include "storage/trash/trash.hpp"

namespace trotter {
namespace {

constexpr std::string_view usage = R"(Usage: trotter trash COMMAND
  list                 show what is in the trash, oldest first
  restore NAME [PATH]  move an entry back, or to PATH; it never overwrites
  empty                delete every entry for good)";

void list_entries(const Trash& trash) {
  const std::vector<TrashEntry> entries = trash.entries();
  size_t width = 0;
  for (const TrashEntry& entry : entries) {
    width = std::max(width, entry.name.size());
  }
  for (const TrashEntry& entry : entries) {
    write_output(fmt::format("{:{}}  {}  {:11}  {}\n", entry.name, width,
                             commands::time_text(entry.time * 1000, "%F %T", false),
                             entry.removal == Removal::deletion ? "deleted" : "overwritten", entry.path));
  }
}

}  // namespace

int run_trash_command(std::span<const std::string> words, const Environment& environment) {
  Invocation call{.name = "trash", .environment = environment};
  Trash trash{environment};
  const auto is = [&](std::string_view name, size_t size) { return words.size() == size && words[0] == name; };
  call.attempt([&] {
    if (is("list", 1)) {
      list_entries(trash);
    } else if (is("restore", 2) || is("restore", 3)) {
      const auto target = words.size() == 3 ? std::optional{call.resolve(words[2])} : std::nullopt;
      write_notice("restored " + quote(trash.restore(words[1], target)));
    } else if (is("empty", 1)) {
      for (const TrashEntry& entry : trash.entries()) {
        call.attempt([&] { trash.erase(entry); });
      }
    } else if (is("--help", 1)) {
      write_output(fmt::format("{}\n", usage));
    } else {
      write_notice(usage);
      call.exit_code = usage_exit_code;
    }
  });
  return call.exit_code;
}

}  // namespace trotter
