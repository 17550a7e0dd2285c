#include "source/stream/unlogged_changes.h"

#include "base/pattern.h"
#include "base/ranges.h"

namespace binwake::stream {
namespace {

using Effect = UnloggedChange::Kind;

UnloggedChange unlogged(Effect kind, const TableId& id) {
  return {kind, std::make_shared<const Table>(Table{.id = id}), is_working_copy(id)};
}

UnloggedChange arrival(const ddl::Catalog& catalog, const TableId& id) {
  return unlogged(catalog.has_held(id) ? Effect::kSwap : Effect::kArrive, id);
}

std::vector<UnloggedChange> effects_of_move(const ddl::AlterTable& alter,
                                            const ddl::Catalog& catalog) {
  using enum ddl::AlterTable::RowMove;
  switch (alter.row_move) {
    case kNone:
      break;
    case kDropPartition:
      return {unlogged(Effect::kDropPartition, alter.id)};
    case kTruncatePartition:
      return {unlogged(Effect::kTruncatePartition, alter.id)};
    case kExchangePartition:
      return {unlogged(Effect::kSwap, alter.id), unlogged(Effect::kSwap, *alter.exchanges_with)};
    case kPartitionToTable:
      return {unlogged(Effect::kDropPartition, alter.id), arrival(catalog, *alter.exchanges_with)};
    case kTableToPartition:
      return {unlogged(Effect::kArrive, alter.id)};
    case kImportTablespace:
      return {unlogged(Effect::kSwap, alter.id)};
  }
  return {};
}

// A snapshot under the new name would publish the rows that the override leaves out.
bool escapes_override(const Context& context, const TableId& from, const TableId& to) {
  const SnapshotOptions& snapshot = context.options.snapshot;
  if (!snapshot.backfills_new_tables || !context.options.selection.has_table(to) ||
      override_of(snapshot, from).empty() || !override_of(snapshot, to).empty()) {
    return false;
  }
  context.log.warn(
      "table {} is now {}, and its SELECT override holds only for the old name. So its rows are "
      "not published again; binwake snapshot --where reads them",
      from.to_string(), to.to_string());
  return true;
}

}  // namespace

bool is_working_copy(const TableId& id) {
  static const Pattern names("_.+_(gho|ghc|del|new|old)");
  return id.name.starts_with('_') && names.matches(id.name);
}

bool is_cut_over(const TableId& from, const TableId& to) {
  for (const char* suffix : {"_gho", "_new"}) {
    const std::string ending = '_' + to.name + suffix;
    if (from.database == to.database && from.name.ends_with(ending) &&
        from.name.find_first_not_of('_') > from.name.size() - ending.size()) {
      return true;
    }
  }
  return false;
}

std::string override_of(const SnapshotOptions& options, const TableId& id) {
  for (const auto& [quoted, statement] : options.overrides) {
    std::string name = quoted;
    std::erase_if(name, [](char c) { return c == '`' || c == '"'; });
    if (name == id.to_string()) {
      return statement;
    }
  }
  return "";
}

void warn_of_new_keys(const Context& context, const TablePtr& before, const TablePtr& after) {
  const Selection& selection = context.options.selection;
  if (!before || !after || !selection.has_table(after->id) ||
      context.options.cascades.mode != CascadeOptions::Mode::kPublish) {
    return;
  }
  const auto key_of = [&](const Table& table) {
    return map_to_vector(selection.key_columns_of(table), [&](size_t index) {
      const Column& column = table.columns[index];
      return std::tuple(column.name, column.type, column.is_unsigned, column.scale.value_or(0));
    });
  };
  if (key_of(*before) != key_of(*after)) {
    context.log.warn(
        "the key of table {} has changed, so later records may not replace the earlier ones. "
        "binwake verify shows whether any are left over, and names the repair",
        after->id.to_string());
  }
}

std::vector<UnloggedChange> find_unlogged_changes(const Context& context,
                                                  const ddl::Statement& statement,
                                                  const ddl::StatementContext& session,
                                                  const ddl::Catalog& catalog) {
  std::vector<UnloggedChange> changes;
  if (const auto* create = std::get_if<ddl::CreateTable>(&statement.body)) {
    const bool may_exist =
        catalog.find(create->id) || catalog.unknown_tables().contains(create->id);
    const bool creates = !create->if_not_exists || session.took_effect || !may_exist;
    if (creates && catalog.has_held(create->id)) {
      changes.push_back(unlogged(Effect::kRecreate, create->id));
    }
  } else if (const auto* alter = std::get_if<ddl::AlterTable>(&statement.body)) {
    changes = effects_of_move(*alter, catalog);
  }
  // One statement may move a table through several names.
  std::map<TableId, TableId> first_names;
  for (const auto& [from, to] : statement.renames()) {
    const auto earlier = first_names.extract(from);
    first_names[to] = earlier ? earlier.mapped() : from;
  }
  for (const auto& [to, from] : first_names) {
    if (from == to || is_cut_over(from, to) || is_working_copy(to)) {
      continue;
    }
    if (!escapes_override(context, from, to)) {
      changes.push_back(arrival(catalog, to));
    } else if (catalog.has_held(to)) {
      changes.push_back(unlogged(Effect::kRecreate, to));
    }
  }
  return changes;
}

}  // namespace binwake::stream
