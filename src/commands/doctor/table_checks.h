#pragma once

#include <map>
#include <string>
#include <vector>

#include "destination/replica/check.h"
#include "encode/debezium/topics.h"
#include "model/format_options.h"
#include "model/selection.h"
#include "source/stream/context.h"

namespace binwake::doctor {

// Collects the columns whose values the config makes lossy, and the columns that binwake and
// Debezium encode differently.
class ValueChecks {
 public:
  ValueChecks(const Selection& selection, const FormatOptions& format)
      : selection_(selection), format_(format) {}

  void add(const Table& table);
  // Differences from Debezium are warnings only if `is_takeover`: Debezium has run this connector.
  void report(bool is_takeover, Checks& checks) const;

 private:
  using Names = std::vector<std::string>;

  void add_column(const Table& table, size_t index, bool is_in_key);

  const Selection& selection_;
  const FormatOptions& format_;
  debezium::Topics topics_{format_, ""};
  // Column names, by the fix.
  std::map<std::string, Names> losses_;
  // Column names, by LossyForm::setting.
  std::map<std::string_view, Names> corrections_;
  Names corrected_keys_;
  Names doubtful_labels_;
  std::vector<UserMessage> refusals_;
};

// Checks the captured tables for missing keys and cascades, unless they are for an apply, which
// handles both. Adds each table to `values`, if given. Returns their definitions.
std::vector<TablePtr> check_tables(const stream::Context& context, mysql::Connection& connection,
                                   ValueChecks* values, bool is_apply, Checks& checks);

}  // namespace binwake::doctor
