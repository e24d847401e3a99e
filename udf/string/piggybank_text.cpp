// The functions of piggybank's evaluation.string that have no built-in twin.

#include <algorithm>
#include <memory>
#include <mutex>
#include <unordered_set>

#include "runtime/error.hpp"
#include "runtime/file_system.hpp"
#include "runtime/text/stray_bytes.hpp"
#include "udf/string/text_kernel.hpp"

namespace trotter {
namespace {

using Text = std::string_view;

int32_t length(Text text) {
  return static_cast<int32_t>(is_ascii_padded(text) ? text.size() : utf8::utf16_length(text));
}

Text reverse(Text text, Arena& arena) {
  char* const start = arena.allocate(text.size());
  if (is_ascii_padded(text)) {
    return {start, std::ranges::reverse_copy(text, start).out};
  }
  for (size_t at = 0, size = 0; at < text.size(); at += size) {
    size = utf8::character_size(text[at]);
    text.copy(start + text.size() - at - size, size, at);
  }
  return {start, text.size()};
}

Text stuff(Text text, int32_t start, int32_t count, Text insertion, Arena& arena) {
  if (start < 0 || start >= length(text)) {
    fail("Stuff cannot start at {} in {}, which has {} characters", start, quote(text), length(text));
  }
  if (count < 0) {
    fail("Stuff cannot delete {} characters", count);
  }
  // piggybank inserts nothing unless it deletes something.
  if (count == 0) {
    return text;
  }
  const Text parts[] = {utf8::utf16_slice(text, 0, start, arena), insertion,
                        utf8::utf16_slice(text, size_t{0} + start + count, SIZE_MAX, arena)};
  char* const first = arena.allocate(text.size() + insertion.size());
  char* out = first;
  for (const Text part : parts) {
    out += part.copy(out, part.size());
  }
  return {first, out};
}

BoundFunction bind_stuff(const Call& call) {
  if (call.arguments.size() != 4) {
    fail("Stuff takes a chararray, a start, a length and a chararray to insert");
  }
  BoundFunction function = scalar<stuff>().bind(call);
  function.kernel = [kernel = std::move(function.kernel)](const Batch& arguments, Arena& arena) {
    // A null insertion only deletes, and a null's text is empty.
    Vector columns[] = {arguments[0], arguments[1], arguments[2], arguments[3]};
    columns[3].nulls = nullptr;
    return kernel({columns, arguments.rows}, arena);
  };
  return function;
}

/// The lines of some files. They are read once, by the first thread to ask, since binding must touch nothing.
class LineSet {
 public:
  LineSet(FileSystem& files, std::vector<std::string> paths) : files_{files}, paths_{std::move(paths)} {}

  bool contains(Text line) {
    std::call_once(read_, [&] {
      for (const std::string& path : paths_) {
        add_lines(read_file(path));
      }
    });
    return lines_.contains(line);
  }

 private:
  Text read_file(const std::string& path) {
    const std::optional<FileStatus> status = files_.status(path);
    if (!status || status->kind != FileKind::file) {
      fail("LookupInFiles cannot find the file {}", quote(path));
    }
    const auto bytes = arena_.allocate_span<char>(status->size);
    return read_utf8({bytes.data(), files_.open(path)->read_at(0, bytes)}, arena_);
  }

  void add_lines(Text text) {
    text.remove_prefix(text.starts_with("\uFEFF") ? 3 : 0);
    while (!text.empty()) {
      const Text line = text.substr(0, text.find_first_of("\r\n"));
      lines_.insert(line);
      text.remove_prefix(line.size());
      text.remove_prefix(text.starts_with("\r\n") ? 2 : !text.empty());
    }
  }

  FileSystem& files_;
  std::vector<std::string> paths_;
  std::once_flag read_;
  Arena arena_;
  std::unordered_set<Text> lines_;
};

BoundFunction bind_lookup(const Call& call) {
  if (call.arguments.empty() || !call.environment || !call.environment->files) {
    fail("LookupInFiles takes a value and the names of files that it can read");
  }
  std::vector<std::string> paths;
  for (const Argument& argument : std::span{call.arguments}.subspan(1)) {
    const std::optional<Text> name = constant_text(argument);
    if (!name) {
      fail("the files of LookupInFiles must be named by constant chararrays");
    }
    paths.push_back(name->starts_with('/') ? std::string{*name}
                                           : fmt::format("{}/{}", call.environment->working_folder, *name));
  }
  BoundFunction function = bind_rows([lines = std::make_shared<LineSet>(*call.environment->files, std::move(paths))](
                                         Text text) { return int32_t{lines->contains(text)}; });
  function.parameters.resize(call.arguments.size(), Kind::string);
  function.deterministic = false;
  return function;
}

}  // namespace

void register_piggybank_text_functions(FunctionRegistry& registry) {
  registry.add({.pig = "org.apache.pig.piggybank.evaluation.string.LENGTH",
                .usage = "text",
                .summary = "The number of UTF-16 units, as an int.",
                .example = "'crème'",
                .gives = "5"},
               {scalar<length>()});
  registry.add({.pig = "org.apache.pig.piggybank.evaluation.string.Reverse",
                .usage = "text",
                .summary = "The characters in reverse order.",
                .example = "'crème'",
                .gives = "emèrc"},
               {keeping_ascii(scalar<reverse>())});
  registry.add({.pig = "org.apache.pig.piggybank.evaluation.string.Stuff",
                .usage = "text, start, length, insertion",
                .summary = "Replaces `length` characters from `start`, counting from 0, with the insertion.",
                .example = "'grey heron', 0, 4, 'night'",
                .gives = "night heron"},
               {{.bind = bind_stuff}});
  registry.add({.pig = "org.apache.pig.piggybank.evaluation.string.LookupInFiles",
                .usage = "value, file, ...",
                .summary = "1 if the value is a whole line of one of the files, and otherwise 0.",
                .example = "'heron'",
                .gives = "0"},
               {{.bind = bind_lookup}});
}

}  // namespace trotter
