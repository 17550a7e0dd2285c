#pragma once

#include "config/native/environment.h"
#include "config/native/option_reader.h"
#include "model/format_options.h"
#include "model/selection.h"

namespace binwake::config::native {

// Which tables and columns a pipeline reads, and which it hides. Pattern::written has each name as
// the user gave it, with its database.
struct Capture {
  // Has the skipped columns, but neither the masks nor a lineage.
  Selection selection;
  // In the order in which they are tried.
  std::vector<ColumnRule> masks;
  std::vector<Pattern> unmasked;
  // Each matches the written names of rules.
  std::vector<Pattern> pending;

  // Sets the members of `format` that describe column rules.
  void add_to(FormatOptions& format) const;
  // The same for events, which have whole hashes: they need not fit a column, whose length may
  // change or differ from another's.
  void add_to_events(FormatOptions& format) const;
  // Lets the database and the tables that are asked for be missing. Such a typo shows no value.
  void accept_absent_tables();
};

// `database` is that of the source's URL. It completes a name that has none.
Capture read_capture(OptionReader& reader, const std::string& database,
                     const Environment& environment);

// Selects the tables that --table names, or else all of `database`, or else all but system tables.
Selection select_tables(const std::vector<std::string>& names, const std::string& database);
// Throws UsageError, with a clause that follows the option's name.
Pattern table_pattern(const std::string& name, const std::string& database);

// Splits `text` at the separators of `form`, such as DB.TABLE=DB.TABLE. A name that contains a
// separator needs backticks. Empty if the text is not of that form.
std::vector<std::string> split_names(std::string_view text, std::string_view form);

}  // namespace binwake::config::native
