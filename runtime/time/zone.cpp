#include "runtime/time/zone.hpp"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <vector>

#include "runtime/environment.hpp"
#include "runtime/error.hpp"
#include "runtime/time/field_text.hpp"

namespace trotter {
namespace {

std::chrono::sys_info rules_at(Zone zone, int64_t millis) {
  const std::chrono::sys_seconds instant{std::chrono::seconds{floor_divide(millis, millis_per_second)}};
  return std::chrono::get_tzdb().zones[zone - first_named_zone].get_info(instant);
}

std::optional<Zone> find_named_zone(std::string_view name) {
  const auto& database = std::chrono::get_tzdb();
  const auto link = std::ranges::lower_bound(database.links, name, {}, &std::chrono::time_zone_link::name);
  if (link != database.links.end() && link->name() == name) {
    name = link->target();
  }
  const auto zone = std::ranges::lower_bound(database.zones, name, {}, &std::chrono::time_zone::name);
  if (zone == database.zones.end() || zone->name() != name) {
    return std::nullopt;
  }
  return static_cast<Zone>(first_named_zone + (zone - database.zones.begin()));
}

bool names_utc(std::string_view id) {
  static constexpr std::array<std::string_view, 6> names = {"UTC", "GMT", "UCT", "Universal", "Zulu", "Greenwich"};
  return std::ranges::contains(names, id.starts_with("Etc/") ? id.substr(4) : id);
}

// TZ, or else the file that /etc/localtime links to. std::chrono::current_zone would load the database even for UTC.
std::string system_zone_name() {
  const char* variable = std::getenv("TZ");
  std::string name = variable ? variable + (*variable == ':') : "/etc/localtime";
  std::array<char, 256> target{};
  if (name.starts_with('/') && readlink(name.c_str(), target.data(), target.size() - 1) > 0) {
    name = target.data();
  }
  constexpr std::string_view folder = "zoneinfo/";
  const size_t at = name.rfind(folder);
  return at == std::string::npos ? name : name.substr(at + folder.size());
}

// Like Java, it takes a zone that it does not know to be UTC.
Zone system_zone() {
  const std::string name = system_zone_name();
  return name.empty() || name.starts_with('/') ? utc_zone : find_zone(name).value_or(utc_zone);
}

/// The time between two changes of a zone's clocks.
struct Stretch {
  int64_t begin = 0;
  int64_t end = 0;
  int32_t offset = 0;
  Zone zone = utc_zone;

  [[nodiscard]] bool holds(Zone wanted, int64_t millis) const {
    return zone == wanted && millis >= begin && millis < end;
  }
};

}  // namespace

std::optional<Zone> find_zone(std::string_view id) {
  if (names_utc(id)) {
    return utc_zone;
  }
  if (!id.starts_with('+') && !id.starts_with('-')) {
    return find_named_zone(id);
  }
  FieldReader reader{id};
  const auto offset = reader.offset();
  if (!offset || !reader.done() || *offset % millis_per_minute != 0) {
    return std::nullopt;
  }
  return fixed_zone(static_cast<int>(*offset / millis_per_minute));
}

Zone require_zone(std::string_view id) {
  if (const auto zone = find_zone(id)) {
    return *zone;
  }
  throw Error{Diagnostic{.message = fmt::format("{} is not a time zone", quote(id)),
                         .hint = "give an offset such as '+05:30', or a name such as 'Europe/Paris'"}};
}

Zone require_java_zone(std::string_view id) {
  static constexpr std::pair<std::string_view, std::string_view> short_ids[] = {
      {"ACT", "Australia/Darwin"},
      {"AET", "Australia/Sydney"},
      {"AGT", "America/Argentina/Buenos_Aires"},
      {"ART", "Africa/Cairo"},
      {"AST", "America/Anchorage"},
      {"BET", "America/Sao_Paulo"},
      {"BST", "Asia/Dhaka"},
      {"CAT", "Africa/Harare"},
      {"CNT", "America/St_Johns"},
      {"CST", "America/Chicago"},
      {"CTT", "Asia/Shanghai"},
      {"EAT", "Africa/Addis_Ababa"},
      {"ECT", "Europe/Paris"},
      {"IET", "America/Indiana/Indianapolis"},
      {"IST", "Asia/Kolkata"},
      {"JST", "Asia/Tokyo"},
      {"MIT", "Pacific/Apia"},
      {"NET", "Asia/Yerevan"},
      {"NST", "Pacific/Auckland"},
      {"PLT", "Asia/Karachi"},
      {"PNT", "America/Phoenix"},
      {"PRT", "America/Puerto_Rico"},
      {"PST", "America/Los_Angeles"},
      {"SST", "Pacific/Guadalcanal"},
      {"VST", "Asia/Ho_Chi_Minh"}};
  for (const auto& [short_id, name] : short_ids) {
    if (id == short_id) {
      return require_zone(name);
    }
  }
  if (id.starts_with("GMT+") || id.starts_with("GMT-")) {
    std::string offset{id.substr(3)};
    const bool one_digit_hour = offset.substr(0, offset.find(':')).size() % 2 == 0;
    return require_zone(offset.insert(1, one_digit_hour, '0'));
  }
  return require_zone(id);
}

Zone default_zone(const Settings& settings) {
  if (const auto id = settings.text("pig.datetime.default.tz"); id && !id->empty()) {
    return require_zone(*id);
  }
  static const Zone system = system_zone();
  return system;
}

std::string zone_id(Zone zone) {
  if (zone == utc_zone) {
    return "UTC";
  }
  if (zone >= first_named_zone) {
    return std::string{std::chrono::get_tzdb().zones[zone - first_named_zone].name()};
  }
  std::array<char, 8> text{};
  return {text.data(), write_offset(text.data(), zone_offset(zone, 0), true)};
}

std::string zone_abbreviation(DateTime time) {
  return time.zone() >= first_named_zone ? rules_at(time.zone(), time.millis()).abbrev : zone_id(time.zone());
}

// The database takes a lock and searches, so each thread remembers its answers. A slot serves about 25 days, and
// holds two stretches because the clocks may change within those.
int64_t detail::named_zone_offset(Zone zone, int64_t millis) {
  constexpr size_t slots = 1024;
  thread_local std::vector<std::array<Stretch, 2>> cache(slots);
  auto& [newer, older] = cache[static_cast<size_t>((millis >> 31) + int64_t{zone} * 397) % slots];
  if (older.holds(zone, millis)) {
    return older.offset;
  }
  if (!newer.holds(zone, millis)) [[unlikely]] {
    const auto rules = rules_at(zone, millis);
    const auto to_millis = [](std::chrono::sys_seconds time) {
      constexpr int64_t far = int64_t{1} << 50;
      return std::clamp<int64_t>(time.time_since_epoch().count(), -far, far) * millis_per_second;
    };
    older = newer;
    newer = {.begin = to_millis(rules.begin),
             .end = to_millis(rules.end),
             .offset = static_cast<int32_t>(rules.offset.count() * millis_per_second),
             .zone = zone};
  }
  return newer.offset;
}

int64_t detail::named_zone_instant(Zone zone, int64_t local) {
  const int64_t before = named_zone_offset(zone, local - millis_per_day);
  const int64_t found = named_zone_offset(zone, local - before);
  const bool changed = found != before && named_zone_offset(zone, local - found) == found;
  return local - (changed ? found : before);
}

int64_t later_instant(Zone zone, int64_t local) {
  const int64_t after = zone_offset(zone, local + millis_per_day);
  return zone_offset(zone, local - after) == after ? local - after : lenient_instant(zone, local);
}

int64_t current_millis() {
  return std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now()).time_since_epoch().count();
}

DateTime checked_datetime(int64_t millis, Zone zone) {
  if (!fits_datetime(millis)) {
    fail("the instant {} ms is too far from 1970: a datetime's year must be within {} of year 0", millis, max_year);
  }
  return {millis, zone};
}

}  // namespace trotter
