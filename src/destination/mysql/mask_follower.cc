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

// At either end.
bool is_in_cascading_key(Session& session, const ColumnId& column) {
  const std::string names = fmt::format("({}, {}, {})", quote_string(column.table.database),
                                        quote_string(column.table.name), quote_string(column.name));
  return !session
              .query(fmt::format(
                  "SELECT 1 FROM information_schema.key_column_usage k JOIN "
                  "information_schema.referential_constraints r USING (constraint_schema, "
                  "constraint_name) WHERE CONCAT(r.delete_rule, r.update_rule) REGEXP "
                  "'CASCADE|SET' AND ((k.table_schema, k.table_name, k.column_name) = {0} OR "
                  "(k.referenced_table_schema, k.referenced_table_name, "
                  "k.referenced_column_name) = {0})",
                  names))
              .empty();
}

// Null if the statement does not define the column.
const ddl::ColumnEdit* edit_of(const ParsedDdl& parsed, const std::string& name) {
  const auto* alter = parsed.as<ddl::AlterTable>();
  if (alter == nullptr) {
    return nullptr;
  }
  const auto found = std::ranges::find_if(alter->edits, [&](const ddl::ColumnEdit& edit) {
    return same_column_name(edit.definition.column.name, name);
  });
  return found == alter->edits.end() ? nullptr : &*found;
}

bool is_computed_in(const Table& table, const ddl::ColumnDefinition& definition) {
  return std::ranges::any_of(definition.operands, [&](const std::string& name) {
    return table.find_column(name).has_value();
  });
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
  is_first_apply_ = true;
  if (!recorded_.empty()) {
    recorded_.clear();
    store();
  }
}

void MaskFollower::protect(const Table& table) {
  if (options_.masks.empty() && recorded_.empty()) {
    return;
  }
  check_masked_columns(options_, table);
  for (const Column& column : table.columns) {
    check_change_of_mask(table, column);
  }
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

void MaskFollower::check_change_of_mask(const Table& table, const Column& column) const {
  const ColumnId id{table.id, column.name};
  const TableId target = options_.naming.table(table.id);
  const std::string name = options_.column_of(table, column.name);
  const bool was_masked = is_recorded(table, column.name);
  const bool is_masked = options_.mask_of(table, column.name) != nullptr;
  // `record` reports a mask that is only forgotten.
  if (was_masked == is_masked ||
      (was_masked && !matches_any(options_.unmasked_columns, id.to_string()))) {
    return;
  }
  if (!is_first_apply_ && is_in_key(table, column.name) && control_.has_rows(target)) {
    throw DeliveryError(
        "column {} is in its table's key, so {} a hash the replica's rows would get other keys. "
        "Undo that change, or empty the replica's tables and start anew with another --name",
        id.to_string(), is_masked ? "with" : "without");
  }
  if (is_masked && is_in_cascading_key(control_, {target, name})) {
    throw DeliveryError(
        "column {0} is in a foreign key that cascades on the replica, which masked values cannot "
        "do. Remove its --mask, or leave the table out with --exclude-table {1}",
        id.to_string(), table.id.to_string());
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
  if (old != nullptr && !options_.masks.empty()) {
    check_old_rows(parsed, *old, table);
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
    if (options_.mask_of(table, definition->column.name) != nullptr &&
        is_computed_in(table, *definition)) {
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
void MaskFollower::check_old_rows(const ParsedDdl& parsed, const Table& old,
                                  const Table& table) const {
  for (const Column& column : table.columns) {
    const ColumnRule* mask = options_.mask_of(table, column.name);
    const ddl::ColumnEdit* edit = edit_of(parsed, column.name);
    if (mask == nullptr || (edit != nullptr && is_computed_in(table, edit->definition))) {
      continue;
    }
    const std::optional<size_t> before =
        old.find_column(edit != nullptr ? edit->old_name.value_or(column.name) : column.name);
    std::string_view problem;
    if (!before) {
      const bool has_expression = edit != nullptr && !edit->definition.operands.empty();
      problem = !has_expression && starts_masked(column, *mask)
                    ? ""
                    : "is new, and its old rows would get its default unmasked";
    } else if (!is_recorded(old, old.columns[*before].name)) {
      problem = "had no mask under its old name, so its old rows would keep their clear values";
    } else if (mask->hashes() && hash_digits_of(column) > hash_digits_of(old.columns[*before])) {
      problem = "gets wider, so its old rows would have shorter hashes";
    }
    if (!problem.empty() && control_.has_rows(options_.naming.table(old.id))) {
      report_risk(options_, log_, Risk::kAddedColumns,
                  fmt::format("the masked column {}.{} {}. Repair the table afterwards, with "
                              "binwake verify --repair-sql",
                              table.id.to_string(), column.name, problem));
    }
  }
}

bool MaskFollower::is_recorded(const Table& table, const std::string& column) const {
  return recorded_.contains(
      masked_column_key(options_.naming.table(table.id), options_.column_of(table, column)));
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
