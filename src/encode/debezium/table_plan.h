#pragma once

#include <set>
#include <string>
#include <string_view>

#include "encode/debezium/lossy_forms.h"
#include "encode/debezium/published_forms.h"
#include "encode/debezium/record_transformer.h"
#include "encode/debezium/struct_plan.h"
#include "model/kafka_options.h"
#include "model/record.h"
#include "model/selection.h"

namespace binwake::debezium {

inline bool is_impossible_date(const Value& value) {
  return value.state == Value::State::kPresent && !value.time.is_real();
}

// Compiled plan for the records of one version of a table: all that is the same for every row.
// Threads share it.
struct TablePlan {
  // A column that some lossy forms would change.
  struct LossyColumn {
    size_t index;
    LossyForm form;
  };
  // A field in which a zero or impossible date is null.
  struct DateField {
    size_t index;
    std::string name_json;
    bool is_optional;
    // No header may show the date.
    bool is_confidential;

    [[nodiscard]] bool is_impossible_in(const RowChange& change) const {
      return (!change.after.empty() && is_impossible_date(change.after[index])) ||
             (!change.before.empty() && is_impossible_date(change.before[index]));
    }
  };

  // Throws Blocked if the key would show a hidden column.
  TablePlan(TablePtr definition, const Topic& destination, const Selection& selection,
            const FormatOptions& options, const PublishedForms& published, Log& log,
            std::set<size_t> unknown = {});

  // Whether the row's records have a key. Rows may share a unique key that has a NULL.
  [[nodiscard]] bool has_key(Row image) const;
  // The first of `columns` whose form changes the row. Null for none.
  [[nodiscard]] const LossyColumn* find_change(std::span<const LossyColumn> columns,
                                               Row image) const;
  // The column by which earlier records may have this row under another key. Null for none.
  [[nodiscard]] const LossyColumn* find_corrected_key_column(const RowChange& change) const;
  [[nodiscard]] bool may_have_old_key(const RowChange& change) const {
    return has_all_new_keys() ||
           (!corrected_key_columns.empty() && find_corrected_key_column(change) != nullptr);
  }

  [[nodiscard]] ConnectSchema key_schema(const FormatOptions& options) const;
  [[nodiscard]] ConnectSchema envelope_schema(const FormatOptions& options) const;

  TablePtr table;
  const Topic& topic;
  std::string database_json;
  std::string table_json;
  // The columns whose absent values are null. Only a plan for derived deletes has any.
  std::set<size_t> unknown_columns;
  // Empty for a table whose records have no key.
  StructPlan key;
  // Without the key's JSON style.
  StructPlan key_in_header;
  StructPlan row;
  SchemaWrapper key_wrapper;
  SchemaWrapper value_wrapper;
  std::vector<DateField> date_fields;
  std::vector<size_t> nullable_key_columns;
  kafka::TopicKeys topic_keys;
  // For FormatOptions::marked_forms.
  std::vector<LossyColumn> marked_columns;

  // The columns of the key that earlier records may have had in a lossy form.
  std::vector<LossyColumn> corrected_key_columns;
  // A column of the key that is hashed, and that earlier records had in the clear.
  std::optional<size_t> newly_hashed_key_column;
  // A column of the key that earlier records had under another handling mode.
  std::optional<size_t> reencoded_key_column;
  // Whether every row's key is new. The old keys then get no deletes.
  [[nodiscard]] bool has_all_new_keys() const {
    return newly_hashed_key_column || reencoded_key_column;
  }
  // The plan for records that delete lossy keys, made on first use. No worker needs it.
  std::unique_ptr<TablePlan> old_forms;
  // The same for derived deletes, which lack most values.
  std::unique_ptr<TablePlan> derived_deletes;

  // Lineage::revision when the rules were looked up.
  uint64_t lineage_revision = 0;
  // A transform hides a column of the key, so no message may show the key.
  bool has_secret_key = false;
  // With a transformer, these write the records. Each RowEncoder opens and uses only its own.
  mutable std::vector<RecordTransformer::RowWriter> transformed_writers;
};

// The key's columns, each with the hash that hides it if it has one. Throws Blocked if a mask or a
// filter hides one, since a key has to stay unique.
std::vector<PlannedColumn> plan_key(const Table& table, const Selection& selection,
                                    const FormatOptions& options);

// Columns that the user has chosen count as unique only if they include the table's own key, or if
// it has none.
kafka::TopicKeys topic_keys_of(const Table& table, const Selection& selection);

}  // namespace binwake::debezium
