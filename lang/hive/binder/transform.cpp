// TRANSFORM, MAP and REDUCE.

#include <algorithm>
#include <cstring>

#include "lang/hive/binder/row_functions.hpp"
#include "lang/hive/binder/storage_clauses.hpp"
#include "storage/fs/path_text.hpp"
#include "storage/stream/serde_channel.hpp"
#include "udf/core/operations.hpp"
#include "udf/hive/operations.hpp"

namespace trotter::hive::binding {
namespace {

/// Hive runs no shell: it cuts a command at the spaces that are not within quotes. This is what makes a shell do so.
std::string for_shell(std::string_view command) {
  std::vector<std::string> words;
  char open_quote = 0;
  bool in_word = false;
  for (const char letter : command) {
    const bool separates = letter == ' ' && open_quote == 0;
    if (!separates && !in_word) {
      words.emplace_back();
    }
    in_word = !separates;
    if (open_quote == 0 ? letter == '\'' || letter == '"' : letter == open_quote) {
      open_quote = open_quote == 0 ? letter : '\0';
    } else if (in_word) {
      words.back() += letter == '\'' ? R"('\'')" : std::string(1, letter);
    }
  }
  const auto is_plain = [](unsigned char letter) { return std::isalnum(letter) || std::strchr("-_./,:+", letter); };
  std::string text;
  for (const std::string& word : words) {
    text += text.empty() ? "" : " ";
    text += !word.empty() && std::ranges::all_of(word, is_plain) ? word : fmt::format("'{}'", word);
  }
  return text;
}

void require_lines(const std::optional<ast::Name>& java_class, std::string_view lines) {
  if (java_class && !java_class->text.ends_with(lines)) {
    fail_at(java_class->span, "a script can exchange only lines of text, not the records of {}", java_class->text);
  }
}

tables::FileLayout layout_for(std::vector<Field> columns, const std::optional<ast::RowFormat>& format,
                              const Settings& settings) {
  StorageDescriptor storage;
  if (format) {
    apply_row_format(*format, storage);
  } else if (!escapes_records(settings)) {
    storage.serde_properties["field.delim"] = "\t";
  }
  return {.columns = std::move(columns), .serde = storage.serde, .properties = storage.serde_properties};
}

std::vector<Field> output_columns(const ast::Transform& transform) {
  std::vector<Field> columns;
  for (const ast::Column& column : transform.columns) {
    if (std::ranges::contains(columns, column.name.text, &Field::name)) {
      fail_at(column.name.span, "two columns are named '{}'", column.name.text);
    }
    columns.push_back({column.name.text, column.type});
  }
  if (columns.empty()) {
    columns = {{"key", Kind::string}, {"value", Kind::string}};
  }
  return columns;
}

}  // namespace

std::vector<Term> bind_transform(Scope& scope, const ast::Transform& transform, std::vector<ExprPtr> arguments) {
  require_lines(transform.record_writer, ".TextRecordWriter");
  require_lines(transform.record_reader, ".TextRecordReader");
  const Settings& settings = scope.environment().settings;
  std::vector<Field> sent;
  for (ExprPtr& argument : arguments) {
    if (!transform.input_format && (argument->type.is_nested() || argument->type == Meaning::binary)) {
      argument = make_op(op::null_with, {make_console_text(argument), argument});
    }
    sent.push_back({fmt::format("_col{}", sent.size()), argument->type});
  }
  tables::FileLayout output = layout_for(output_columns(transform), transform.output_format, settings);
  if (transform.columns.empty()) {
    output.properties["serialization.last.column.takes.rest"] = "true";
  }

  plan::Stream stream{
      .input = scope.node(),
      .rows = {std::move(arguments), sent},
      .command = {.text = for_shell(transform.command.text),
                  .input = {.format = serde_channel(layout_for(sent, transform.input_format, settings))},
                  .outputs = {{.format = serde_channel(output)}},
                  .single_process = scope.arranged()},
      .span = transform.command.span};
  if (stream.command.text.empty()) {
    fail_at(transform.command.span, "USING needs a command");
  }
  for (const std::string_view key : {"hive.added.files.path", "hive.added.archives.path"}) {
    const std::string paths = settings.text(key).value_or("");
    for (const std::string_view path : split_words(paths, ',')) {
      stream.command.shipped.emplace_back(path);
    }
  }
  std::vector<Term> terms;
  for (const Field& field : output.columns) {
    stream.ids.push_back(scope.plan().new_column());
    stream.fields.push_back({terms.size(), field.type});
    terms.push_back({field.name, make_column({stream.ids.back(), field.type})});
  }
  scope.add(std::move(stream));
  return terms;
}

}  // namespace trotter::hive::binding
