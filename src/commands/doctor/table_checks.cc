#include "commands/doctor/table_checks.h"

#include "base/text.h"
#include "commands/doctor/cascade_checks.h"
#include "encode/debezium/table_plan.h"
#include "model/bad_event.h"
#include "model/setting_ids.h"
#include "source/stream/definitions.h"

namespace binwake::doctor {
namespace {

using enum Check::Verdict;
using Names = std::vector<std::string>;

}  // namespace

void ValueChecks::add(const Table& table) {
  try {
    debezium::plan_key(table, selection_, format_);
    topics_.of_table(table.id);
  } catch (const Blocked& refusal) {
    refusals_.push_back(refusal.message());
  }
  for (const size_t index : selection_.value_columns_of(table)) {
    add_column(table, index, false);
  }
  for (const size_t index : selection_.key_columns_of(table)) {
    add_column(table, index, true);
  }
}

void ValueChecks::add_column(const Table& table, size_t index, bool is_in_key) {
  using enum ColumnType;
  if (selection_.is_hidden(table, index)) {
    return;
  }
  const Column& column = table.columns[index];
  const TypeModes& types = format_.types;
  const std::string name = ColumnId{table.id, column.name}.to_string();
  const auto add_name = [&](Names& names) {
    if (std::ranges::count(names, name) == 0) {
      names.push_back(name);
    }
  };
  if (column.has_uncertain_labels()) {
    add_name(doubtful_labels_);
  }
  if (types.readable) {
    return;
  }
  for (const debezium::LossyForm& form :
       debezium::lossy_forms_of(column, types, types.lossy, is_in_key)) {
    add_name(losses_[fmt::format("remove {}", form.setting)]);
  }
  for (const debezium::LossyForm& form : debezium::lossy_forms_of(
           column, types, debezium::without(format_.debezium_lossy, types.lossy), is_in_key)) {
    add_name(corrections_[form.setting]);
    if (is_in_key) {
      add_name(corrected_keys_);
    }
  }
  // Connect only.
  if (types.decimal == DecimalMode::kDouble && column.type == kDecimal && column.length > 15) {
    add_name(losses_["set decimal.handling.mode=precise"]);
  }
  // Connect only.
  if (types.time == TimeMode::kConnect && (column.type == kTime || column.type == kDateTime) &&
      column.length > 3) {
    add_name(losses_["set time.precision.mode=adaptive_time_microseconds"]);
  }
}

void ValueChecks::report(bool is_takeover, Checks& checks) const {
  using enum Check::Verdict;
  for (const UserMessage& refusal : refusals_) {
    checks.add("columns.keys", false, kFail, checks.text("{}", refusal), "");
  }
  for (const auto& [fix, columns] : losses_) {
    checks.add("tables.lossy_settings", false, kWarn,
               "values may change in " + list_some(columns, kColumnsNamedMax), fix);
  }
  if (losses_.empty()) {
    checks.add("tables.lossy_settings", true, kWarn, "the settings change no column's values", "");
  }
  for (const debezium::LossyForm& form : debezium::lossy_forms()) {
    if (const auto found = corrections_.find(form.setting); found != corrections_.end()) {
      checks.add(
          "columns.unlike_debezium", !is_takeover, kWarn,
          fmt::format("for {} in {}, Debezium publishes {}; binwake {}. {} keeps Debezium's form",
                      form.values, list_some(found->second, kColumnsNamedMax), form.result,
                      exact_treatment(form, format_.has_value_schema), form.setting),
          "check that the consumers take binwake's form, or set that");
    }
  }
  // Connect only.
  if (is_takeover && !corrected_keys_.empty()) {
    checks.add(
        "columns.keys", false, kWarn,
        fmt::format("such a value in {} would change its row's key, so it stops the connector",
                    list_some(corrected_keys_, kColumnsNamedMax)),
        "keep Debezium's form, or list the table in key.republish.tables");
  }
  if (!doubtful_labels_.empty()) {
    checks.add(
        "columns.labels", false, kWarn,
        "the server does not print every label exactly, so the stream has to find them in rows: " +
            list_some(doubtful_labels_, kColumnsNamedMax),
        "SET PERSIST binlog_row_metadata = FULL");
  }
}

std::vector<TablePtr> check_tables(const stream::Context& context, mysql::Connection& connection,
                                   ValueChecks* values, bool is_apply, Checks& checks) {
  const Selection& selection = context.options.selection;
  const std::vector<TableId> ids = stream::list_captured_tables(context, connection);
  std::vector<TablePtr> tables;
  std::vector<TableId> keyless;
  Names keyless_names;
  for (const TableId& id : ids) {
    const std::optional<std::string> sql = stream::read_create_table(context, connection, id);
    if (!sql) {
      continue;
    }
    const Table& table = *tables.emplace_back(
        std::make_shared<Table>(stream::parse_create_table(context, id, *sql)));
    if (selection.key_columns_of(table).empty()) {
      keyless.push_back(id);
      keyless_names.push_back(id.to_string());
    }
    if (values != nullptr) {
      values->add(table);
    }
  }
  checks.add(
      "tables.captured", !ids.empty(), kWarn, "the filters select " + counted(ids.size(), "table"),
      checks.text("check {} and the grants",
                  UserMessage("the include lists").for_pipeline("the URL's database, --table")));
  if (is_apply) {
    return tables;
  }
  checks.add("tables.keys", keyless.empty(), kWarn,
             keyless.empty() ? "each table has a key"
                             : "records with no key cannot be compacted or replayed by key: " +
                                   list_some(keyless_names),
             keyless.empty() ? ""
                             : checks.text("ALTER TABLE {} ADD PRIMARY KEY (...), or set {}",
                                           keyless[0].to_sql(), setting::kKeyColumns));
  checks.attempt("tables.cascades", [&] { check_cascades(context, connection, checks); });
  return tables;
}

}  // namespace binwake::doctor
