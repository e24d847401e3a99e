#include <grp.h>
#include <pwd.h>

#include <algorithm>
#include <ctime>

#include "storage/commands/actions.hpp"
#include "storage/fs/console.hpp"
#include "storage/fs/path_text.hpp"

namespace trotter::commands {
namespace {

std::string owner_name(const FileStatus& status) {
  const passwd* user = ::getpwuid(status.owner);
  return user ? user->pw_name : std::to_string(status.owner);
}

std::string group_name(const FileStatus& status) {
  const group* found = ::getgrgid(status.group);
  return found ? found->gr_name : std::to_string(status.group);
}

std::string permission_text(const FileStatus& status) {
  std::string text = "rwxrwxrwx";
  for (size_t i = 0; i < text.size(); ++i) {
    text[i] = status.permissions >> (8 - i) & 1 ? text[i] : '-';
  }
  if (status.permissions & 01000) {
    text.back() = text.back() == 'x' ? 't' : 'T';
  }
  return text;
}

/// With `-h`, sizes are as `512`, `2 K` and `1.5 M`.
std::string size_text(const Invocation& call, uint64_t size) {
  if (!call.has("-h") || size < 1024) {
    return std::to_string(size);
  }
  size_t power = 1;
  while (power < 6 && size >> (10 * power) >= 1024) {
    ++power;
  }
  const uint64_t unit = 1ULL << (10 * power);
  return fmt::format("{:.{}f} {}", static_cast<double>(size) / unit, size % unit == 0 ? 0 : 1, " KMGTPE"[power]);
}

void print_listing(const Invocation& call, std::vector<Item> items) {
  if (call.has("-t") || call.has("-S")) {
    std::ranges::stable_sort(items, std::greater{}, [&](const Item& item) {
      return call.has("-t") ? item.status.modified : static_cast<int64_t>(item.status.size);
    });
  }
  if (call.has("-r")) {
    std::ranges::reverse(items);
  }
  size_t owner_width = 0;
  size_t group_width = 0;
  size_t size_width = 10;
  for (const Item& item : items) {
    owner_width = std::max(owner_width, owner_name(item.status).size());
    group_width = std::max(group_width, group_name(item.status).size());
    size_width = std::max(size_width, size_text(call, item.status.size).size());
  }
  std::string lines;
  for (const Item& item : items) {
    const FileStatus& status = item.status;
    if (!call.has("-C")) {
      lines +=
          fmt::format("{}{}   {} {:{}} {:{}} {:>{}} {} ", status.is_folder() ? 'd' : '-', permission_text(status),
                      status.is_folder() ? '-' : '1', owner_name(status), owner_width, group_name(status), group_width,
                      size_text(call, status.size), size_width, time_text(status.modified, "%F %R", false));
    }
    lines += item.shown + '\n';
  }
  write_output(lines);
}

struct Totals {
  uint64_t folders = 0;
  uint64_t files = 0;
  uint64_t bytes = 0;
};

Totals total(const Invocation& call, const Item& top) {
  Totals totals;
  call.descend(top, [&](const Item& item) {
    ++(item.status.is_folder() ? totals.folders : totals.files);
    totals.bytes += item.status.size;
  });
  return totals;
}

std::string stat_field(char letter, const Item& item) {
  const FileStatus& status = item.status;
  switch (letter) {
    case 'a': return fmt::format("{:o}", status.permissions);
    case 'A': return permission_text(status);
    case 'b': return std::to_string(status.size);
    case 'F': return status.is_folder() ? "directory" : "regular file";
    case 'g': return group_name(status);
    case 'n': return std::string{file_name(item.path)};
    case 'r': return status.is_folder() ? "0" : "1";
    case 'u': return owner_name(status);
    case 'y': return time_text(status.modified, "%F %T", true);
    case 'Y': return std::to_string(status.modified);
    case '%': return "%";
    default: fail("%{} is not supported; the fields are %a %A %b %F %g %n %r %u %y and %Y", letter);
  }
}

}  // namespace

std::string time_text(int64_t millis, const char* pattern, bool utc) {
  const time_t seconds = millis / 1000;
  tm parts{};
  (utc ? ::gmtime_r : ::localtime_r)(&seconds, &parts);
  char text[64];
  return {text, std::strftime(text, sizeof text, pattern, &parts)};
}

void list(Invocation& call) {
  call.for_each([&](const Item& item) {
    std::vector<Item> items;
    if (!item.status.is_folder() || call.has("-d")) {
      items = {item};
    } else if (call.has("-R")) {
      call.descend(item, [&](const Item& inner) { items.push_back(inner); });
      items.erase(items.begin());
    } else {
      items = call.children(item);
      if (!items.empty() && !call.has("-C")) {
        write_output(fmt::format("Found {} items\n", items.size()));
      }
    }
    print_listing(call, std::move(items));
  });
}

void list_short(Invocation& call) {
  call.for_each([&](const Item& named) {
    for (const Item& item : named.status.is_folder() ? call.children(named) : std::vector{named}) {
      write_output(path_uri(item.path) +
                   (item.status.is_folder() ? "\t<dir>\n" : fmt::format("<r 1>\t{}\n", item.status.size)));
    }
  });
}

void disk_usage(Invocation& call) {
  std::vector<std::pair<std::string, std::string>> rows;
  size_t width = 0;
  call.for_each([&](const Item& named) {
    for (const Item& item : named.status.is_folder() && !call.has("-s") ? call.children(named) : std::vector{named}) {
      rows.emplace_back(size_text(call, total(call, item).bytes), item.shown);
      width = std::max(width, rows.back().first.size());
    }
  });
  // The second size counts every replica, and there is one.
  for (const auto& [size, shown] : rows) {
    write_output(fmt::format("{0:{1}}  {0:{1}}  {2}\n", size, width, shown));
  }
}

void count(Invocation& call) {
  call.for_each([&](const Item& item) {
    const Totals totals = total(call, item);
    write_output(fmt::format("{:>12} {:>12} {:>18} {}\n", size_text(call, totals.folders),
                             size_text(call, totals.files), size_text(call, totals.bytes), item.shown));
  });
}

void stat(Invocation& call) {
  std::string pattern = "%y";
  if (call.operands.size() > 1 && call.operands[0].contains('%')) {
    pattern = call.operands[0];
    call.operands.erase(call.operands.begin());
  }
  call.for_each([&](const Item& item) {
    std::string line;
    for (size_t i = 0; i < pattern.size(); ++i) {
      line += pattern[i] == '%' && i + 1 < pattern.size() ? stat_field(pattern[++i], item) : std::string{pattern[i]};
    }
    write_output(line + '\n');
  });
}

void test(Invocation& call) {
  if (call.flags.size() != 1) {
    write_notice("-test: give exactly one of -d, -e, -f, -s and -z");
    call.exit_code = usage_exit_code;
    return;
  }
  const auto passes = [&](const Item& item) {
    switch (call.flags[0][1]) {
      case 'd': return item.status.is_folder();
      case 'f': return item.status.kind == FileKind::file;
      case 's': return item.status.size > 0;
      case 'z': return item.status.size == 0;
      default: return item.status.kind != FileKind::link;
    }
  };
  const std::vector<Item> items = call.matches(call.operands[0]);
  call.exit_code = items.empty() || !std::ranges::all_of(items, passes);
}

}  // namespace trotter::commands
