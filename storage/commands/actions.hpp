#pragma once

#include <functional>
#include <string_view>

#include "storage/codec/byte_stream.hpp"
#include "storage/commands/invocation.hpp"

// What each file command does, once its words have been checked against the table in commands.cpp.

namespace trotter::commands {

void list(Invocation& call);
void list_short(Invocation& call);
void disk_usage(Invocation& call);
void count(Invocation& call);
void stat(Invocation& call);
void test(Invocation& call);

void cat(Invocation& call);
void text(Invocation& call);
void head(Invocation& call);
void tail(Invocation& call);

void copy(Invocation& call);
void put(Invocation& call);
void get(Invocation& call);
void move(Invocation& call);
void move_from_local(Invocation& call);
void merge(Invocation& call);
void append(Invocation& call);

void make_folder(Invocation& call);
void touch(Invocation& call);
void remove(Invocation& call);
void remove_folder(Invocation& call);
void change_mode(Invocation& call);
void set_replication(Invocation& call);

/// Passes on a stream's bytes until they end or `take` gives false.
void pour(ByteStream& from, const std::function<bool(std::string_view)>& take);
/// `strftime` for milliseconds since 1970, in UTC or the local zone.
std::string time_text(int64_t millis, const char* pattern, bool utc);

}  // namespace trotter::commands
