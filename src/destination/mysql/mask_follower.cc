#include "destination/mysql/mask_follower.h"

#include <algorithm>

#include "destination/mysql/ddl_text.h"

namespace binwake::replica {
namespace {

// The server compares both ends of a foreign key, and only equal hashes keep them equal. A cascade
// also needs the collation, which does not apply to hashes.
void check_foreign_key(const Spec& spec, const Table& table, const DdlText::ForeignKey& key) {
  for (size_t i = 0; i < std::max(key.columns.size(), key.parent_columns.size()); ++i) {
    const ColumnId child{table.id, i < key.columns.size() ? key.columns[i] : ""};
    const ColumnId parent{key.parent, i < key.parent_columns.size() ? key.parent_columns[i] : ""};
    // The key is not created without its column.
    if (!child.name.empty() && spec.column_of(table, child.name).empty()) {
      return;
    }
    const ColumnRule* own = spec.mask_of(table, child.name);
    const ColumnRule* other = parent.name.empty() ? nullptr : spec.mask_of(parent);
    if (own == other && (own == nullptr || (own->hashes() && !key.cascades))) {
      continue;
    }
    throw DeliveryError(
        "column {} is masked, and a foreign key of table {} refers from {} to {}. On a replica, "
        "that works only if both columns are hashed and the key does not cascade. Otherwise leave "
        "the column out with --skip-column {}, or the table with --exclude-table {}",
        (own != nullptr ? child : parent).to_string(), table.id.to_string(), child.to_string(),
        parent.to_string(), child.to_string(), table.id.to_string());
  }
}

std::vector<const ddl::ColumnDefinition*> columns_defined_by(const ParsedDdl& parsed) {
  std::vector<const ddl::ColumnDefinition*> definitions;
  if (const auto* create = parsed.as<ddl::CreateTable>()) {
    for (const ddl::ColumnDefinition& definition : create->columns) {
      definitions.push_back(&definition);
    }
  } else if (const auto* alter = parsed.as<ddl::AlterTable>()) {
    for (const ddl::ColumnEdit& edit : alter->edits) {
      definitions.push_back(&edit.definition);
    }
  }
  return definitions;
}

// Whether the rows that a table already has get a masked value in this new column.
bool starts_masked(const Column& column, const ColumnRule& mask) {
  if (column.nullable && !column.default_text) {
    return true;
  }
  if (mask.hashes()) {
    return false;
  }
  return column.default_text ? column.default_text == blank_of(column.type, false)
                             : column.type != ColumnType::kEnum && !column.set_by_server;
}

}  // namespace

MaskFollower::MaskFollower(const Options& options, Session& control, CheckpointTable& checkpoints,
                           Log& log)
    : options_(options), control_(control), checkpoints_(checkpoints), log_(log) {
  if (const std::optional<std::string> text = checkpoints.find(kMaskedColumnsPart)) {
    try {
      recorded_ = read_masked_columns(*text);
    } catch (const Error& error) {
      throw DeliveryError("{} is damaged in its part {}: {}. Restore it", checkpoints.place(),
                          kMaskedColumnsPart, error.message());
    }
  }
}

void MaskFollower::start_anew() {
  if (!recorded_.empty()) {
    recorded_.clear();
    store();
  }
}

void MaskFollower::protect(const Table& table) {
  check_masked_columns(options_, table);
  const std::vector<std::string> names = record(table);
  if (names.empty() || !control_.has_rows(options_.naming.table(table.id))) {
    return;
  }
  for (const std::string& name : names) {
    log_.warn(
        "the mask of {}.{} is new, so the replica's older rows may still have clear values. "
        "binwake verify --repair-sql, with the same flags, prints the SQL that masks them",
        table.id.to_string(), name);
  }
}

void MaskFollower::follow(const SchemaStep& step, const ParsedDdl& parsed, const Table* old) {
  check(step, parsed);
  if (!step.table_change || step.is_drop() || !options_.has_table(step.table_change->id)) {
    return;
  }
  const Table& table = *step.table_change->table;
  if (step.is_description) {
    protect(table);
    return;
  }
  if (const auto* alter = parsed.as<ddl::AlterTable>(); alter != nullptr && old != nullptr) {
    check_old_rows(*alter, *old, table);
  }
  record(table);
}

void MaskFollower::check(const SchemaStep& step, const ParsedDdl& parsed) const {
  if (options_.masks.empty() || !step.table_change || step.is_drop() ||
      !options_.has_table(step.table_change->id)) {
    return;
  }
  const Table& table = *step.table_change->table;
  check_masked_columns(options_, table);
  if (options_.skipped_ddl.contains(step.place)) {
    return;
  }
  for (const ddl::ColumnDefinition* definition : columns_defined_by(parsed)) {
    const auto is_column = [&](const std::string& name) {
      return table.find_column(name).has_value();
    };
    if (options_.mask_of(table, definition->column.name) != nullptr &&
        std::ranges::any_of(definition->operands, is_column)) {
      check_computed_column(options_, table, definition->column.name);
    }
  }
  const DdlText text(step.ddl, parsed.dialect);
  for (const DdlText::ForeignKey& key : text.foreign_keys(table.id.database)) {
    check_foreign_key(options_, table, key);
  }
  for (const std::string& name : text.partitioning_names()) {
    if (options_.mask_of(table, name) != nullptr) {
      throw DeliveryError(
          "column {0}.{1} is masked, and decides on its table's partitions, so rows would land in "
          "the wrong ones. Leave the table out with --exclude-table {0}",
          table.id.to_string(), name);
    }
  }
}

// The source logs no rows for what an ALTER does to them.
void MaskFollower::check_old_rows(const ddl::AlterTable& alter, const Table& old,
                                  const Table& table) const {
  for (const ddl::ColumnEdit& edit : alter.edits) {
    const std::string& name = edit.definition.column.name;
    const ColumnRule* mask = options_.mask_of(table, name);
    const auto is_column = [&](const std::string& each) {
      return table.find_column(each).has_value();
    };
    if (mask == nullptr || std::ranges::any_of(edit.definition.operands, is_column)) {
      continue;
    }
    const Column& column = table.columns[table.find_column(name).value()];
    const std::optional<size_t> before = old.find_column(edit.old_name.value_or(name));
    const bool stays_masked =
        before ? !mask->hashes() || hash_digits_of(column) <= hash_digits_of(old.columns[*before])
               : starts_masked(column, *mask);
    if (!stays_masked && control_.has_rows(options_.naming.table(old.id))) {
      report_risk(options_, log_, Risk::kAddedColumns,
                  fmt::format("the masked column {}.{} {}. Repair the table afterwards, with "
                              "binwake verify --repair-sql",
                              table.id.to_string(), name,
                              before ? "gets wider, so its old rows would have shorter hashes"
                                     : "is new, and its old rows would get its default unmasked"));
    }
  }
}

std::vector<std::string> MaskFollower::record(const Table& table) {
  std::vector<std::string> added;
  if (options_.masks.empty() && recorded_.empty()) {
    return added;
  }
  bool has_changed = false;
  for (const Column& column : table.columns) {
    const std::string name = options_.column_of(table, column.name);
    if (name.empty()) {
      continue;
    }
    const ColumnId id{table.id, column.name};
    const ColumnId key = masked_column_key(options_.naming.table(table.id), name);
    const auto found = recorded_.find(key);
    if (const ColumnRule* mask = options_.mask_of(id)) {
      const MaskMethod method = mask->hashes() ? MaskMethod::kHash : MaskMethod::kBlank;
      if (found == recorded_.end()) {
        added.push_back(column.name);
      }
      if (found == recorded_.end() || found->second != method) {
        recorded_[key] = method;
        has_changed = true;
      }
    } else if (found != recorded_.end()) {
      if (!matches_any(options_.unmasked_columns, id.to_string())) {
        throw DeliveryError(
            "an earlier run hid {0}. Give --mask {0}{1} again, or --unmask {0} to copy it",
            id.to_string(), found->second == MaskMethod::kHash ? "=hash" : "");
      }
      recorded_.erase(found);
      has_changed = true;
    }
  }
  if (has_changed) {
    store();
  }
  return added;
}

void MaskFollower::store() {
  checkpoints_.store(control_, kMaskedColumnsPart, write_masked_columns(recorded_));
  control_.commit();
}

}  // namespace binwake::replica
