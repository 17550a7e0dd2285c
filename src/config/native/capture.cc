#include "config/native/capture.h"

#include <algorithm>

#include "base/digest.h"
#include "base/text.h"
#include "config/redaction.h"

namespace binwake::config::native {
namespace {

using Names = std::vector<std::string>;

// `*` stands for any text, and all else for itself.
std::string wildcard_expression(std::string_view name) {
  std::string expression;
  for (const char c : name) {
    const bool is_plain = is_letter(c) || is_digit(c) || (c & 0x80) != 0;
    expression += c == '*' ? "." : (is_plain ? "" : "\\");
    expression += c;
  }
  return expression;
}

constexpr std::string_view kOneNameEach =
    "Give each name by itself: repeat the flag, or write a list in a pipeline file";

bool has_bare_comma(std::string_view text) {
  bool is_quoted = false;
  return std::ranges::any_of(text, [&](char c) {
    is_quoted = is_quoted != (c == '`');
    return c == ',' && !is_quoted;
  });
}

// `form` starts with DB, which `text` may leave out if there is a `database`.
Names split_with_database(std::string_view text, std::string_view form, const std::string& database,
                          const Value& value) {
  Names names = split_names(text, form);
  if (names.empty() && !database.empty()) {
    names = split_names(quote(database, '`') + '.' + std::string(text), form);
  }
  if (names.empty()) {
    throw UsageError("{} is not of the form {}{}", OptionReader::shown(value), form,
                     has_bare_comma(text) ? fmt::format(". {}", kOneNameEach) : "");
  }
  return names;
}

// As on the server, letter case counts in the names of databases and tables, but not of columns.
Pattern column_pattern(const Names& names) {
  const std::string expression =
      fmt::format("{}(?i){}", wildcard_expression(names[0] + '.' + names[1] + '.'),
                  wildcard_expression(names[2]));
  return Pattern(expression, false).written_as(join(names, "."));
}

Pattern column_pattern(std::string_view text, const std::string& database, const Value& value) {
  if (has_bare_comma(text)) {
    throw UsageError("{} has a comma. {}. Put a name that has a comma in backticks",
                     OptionReader::shown(value), kOneNameEach);
  }
  return column_pattern(split_with_database(text, "DB.TABLE.COLUMN", database, value));
}

std::vector<Pattern> read_columns(OptionReader& reader, const std::string& option,
                                  const std::string& database) {
  std::vector<Pattern> patterns;
  reader.each(option, [&](const Value& value) {
    patterns.push_back(column_pattern(value.text, database, value));
  });
  return patterns;
}

std::vector<ColumnRule> read_masks(OptionReader& reader, const std::string& database,
                                   const Environment& environment) {
  static const Pattern with_method(R"((?s)(.*)=([^=`]*))");
  const std::string salt = reader.find("mask-salt") != nullptr
                               ? reader.text("mask-salt")
                               : environment.implied_secret("BINWAKE_MASK_SALT");
  ColumnRule blank{.kind = ColumnRule::Kind::kMask};
  ColumnRule hash{.kind = ColumnRule::Kind::kHashText, .digest = [salt](std::string_view bytes) {
                    return sha256(std::string(salt).append(bytes));
                  }};
  reader.each("mask", [&](const Value& value) {
    Names parts = with_method.groups(value.text).value_or(Names{value.text, "blank"});
    parts.resize(2);
    const bool hashes = equal_ignoring_case(parts[1], "hash");
    if (!hashes && !equal_ignoring_case(parts[1], "blank")) {
      // What follows the = may be a salt.
      throw UsageError("{} can end in =blank or =hash, and in nothing else{}",
                       OptionReader::shown({.text = parts[0], .written = value.written}),
                       has_bare_comma(value.text) ? fmt::format(". {}", kOneNameEach) : "");
    }
    (hashes ? hash : blank).columns.push_back(column_pattern(parts[0], database, value));
    if (hashes && salt.empty()) {
      throw UsageError(
          "{} needs a secret salt, since anyone can reverse a plain hash by trying values. Put one "
          "in {}, and keep it",
          OptionReader::shown(value),
          environment.lends_logins
              ? "the variable BINWAKE_MASK_SALT, or in a pipeline file's mask-salt"
              : "the key mask-salt");
    }
  });
  std::vector<ColumnRule> masks = {blank, hash};
  std::erase_if(masks, [](const ColumnRule& rule) { return rule.columns.empty(); });
  return masks;
}

std::vector<Pattern> read_key_columns(OptionReader& reader, const std::string& database) {
  std::vector<Pattern> patterns;
  reader.each("key", [&](const Value& value) {
    const Names names = split_with_database(value.text, "DB.TABLE=COLUMN,...", database, value);
    for (const std::string& column : split(names[2], ',')) {
      patterns.push_back(column_pattern({names[0], names[1], column}));
    }
  });
  return patterns;
}

// A name counts with and without the database before it.
std::vector<Pattern> read_pending(OptionReader& reader, const std::string& database) {
  std::vector<Pattern> patterns;
  for (const Value& value : reader.list("pending")) {
    const std::string expression = fmt::format(R"((?:{}\.)?{})", wildcard_expression(database),
                                               wildcard_expression(value.text));
    patterns.push_back(Pattern(expression).written_as(value.text));
  }
  return patterns;
}

}  // namespace

void Capture::add_to(FormatOptions& format) const {
  format.column_rules = masks;
  format.pending_rules = pending;
  format.uninheriting_columns = unmasked;
  format.guards_capture = true;
}

void Capture::add_to_events(FormatOptions& format) const {
  add_to(format);
  for (ColumnRule& rule : format.column_rules) {
    if (rule.hashes()) {
      rule.length = 2 * rule.digest("").size();
    }
  }
}

void Capture::accept_absent_tables() {
  for (const NameFilter* filter : {&selection.databases, &selection.tables}) {
    for (const Pattern& name : filter->include) {
      pending.push_back(Pattern::literal(name.written(), false));
    }
  }
}

Capture read_capture(OptionReader& reader, const std::string& database,
                     const Environment& environment) {
  Names tables;
  reader.each("table", [&](const Value& value) {
    tables.push_back(table_pattern(value.text, database).written());
  });
  Capture capture{.selection = select_tables(tables, database),
                  .masks = read_masks(reader, database, environment),
                  .unmasked = read_columns(reader, "unmask", database),
                  .pending = read_pending(reader, database)};
  reader.each("exclude-table", [&](const Value& value) {
    capture.selection.tables.exclude.push_back(table_pattern(value.text, database));
  });
  capture.selection.columns.exclude = read_columns(reader, "skip-column", database);
  capture.selection.key_columns = read_key_columns(reader, database);
  return capture;
}

Pattern table_pattern(const std::string& name, const std::string& database) {
  const bool has_database = name.find('.') != std::string::npos;
  if (!has_database && database.empty()) {
    throw UsageError("{0} names no database. Write DATABASE.{0}", without_secrets(name));
  }
  const std::string whole = has_database ? name : database + '.' + name;
  return Pattern(wildcard_expression(whole), false).written_as(whole);
}

Selection select_tables(const Names& names, const std::string& database) {
  Selection selection;
  selection.system_databases = is_system_database(database);
  if (names.empty() && !database.empty()) {
    selection.databases.include = {Pattern::literal(database, false).written_as(database)};
  }
  for (const std::string& name : names) {
    const size_t dot = name.find('.');
    if (dot == std::string::npos && database.empty()) {
      throw UsageError("--table {0} names no database. Write --table DATABASE.{0}", name);
    }
    selection.tables.include.push_back(table_pattern(name, database));
    selection.system_databases |=
        dot != std::string::npos && is_system_database(name.substr(0, dot));
  }
  return selection;
}

Names split_names(std::string_view text, std::string_view form) {
  const auto is_mark = [](char c) { return c == '.' || c == '='; };
  Names names(1);
  std::string marks;
  bool is_quoted = false;
  for (size_t i = 0; i < text.size(); ++i) {
    if (is_quoted && text.substr(i).starts_with("``")) {
      names.back() += text[++i];
    } else if (text[i] == '`') {
      is_quoted = !is_quoted;
    } else if (!is_quoted && is_mark(text[i])) {
      marks += text[i];
      names.emplace_back();
    } else {
      names.back() += text[i];
    }
  }
  std::string wanted;
  std::ranges::copy_if(form.substr(0, form.find(',')), std::back_inserter(wanted), is_mark);
  return is_quoted || marks != wanted || std::ranges::count(names, "") > 0 ? Names() : names;
}

}  // namespace binwake::config::native
