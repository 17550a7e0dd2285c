#include "model/lineage.h"

#include <algorithm>
#include <utility>

#include "base/pattern.h"

namespace binwake {
namespace {

ColumnId folded(const ColumnId& id) {
  return {id.table, fold_name(id.name)};
}

}  // namespace

void Lineage::restore(const Link& link) {
  std::erase(unsaved_, link);
  insert(link);
}

void Lineage::insert(const Link& link) {
  revision_ += sources_[folded(link.to)].insert(folded(link.from)).second ? 1 : 0;
  if (link.is_rename) {
    revision_ += later_names_[folded(link.from)].insert(folded(link.to)).second ? 1 : 0;
  }
}

void Lineage::add(const Link& link) {
  const uint64_t before = revision_;
  insert(link);
  if (revision_ != before) {
    unsaved_.push_back(link);
  }
}

std::vector<Lineage::Link> Lineage::take_unsaved() {
  return std::exchange(unsaved_, {});
}

void Lineage::expect_rename(const Link& rename) {
  renames_ahead_.emplace(folded(rename.from), folded(rename.to));
  ++revision_;
}

void Lineage::complete_rename(const Link& rename) {
  const auto [first, end] = renames_ahead_.equal_range(folded(rename.from));
  const auto found =
      std::find_if(first, end, [to = folded(rename.to)](auto& each) { return each.second == to; });
  if (found != end) {
    renames_ahead_.erase(found);
    ++revision_;
  }
}

std::vector<ColumnId> Lineage::origins_of(const ColumnId& column) const {
  std::vector<ColumnId> origins = {column};
  std::set<ColumnId> seen = {folded(column)};
  for (size_t i = 0; i < origins.size(); ++i) {
    for (ColumnId& source : sources_of(folded(origins[i]))) {
      if (seen.insert(source).second) {
        origins.push_back(std::move(source));
      }
    }
  }
  // An id with no column stands for a table, whose rows owe nothing to any later name.
  if (column.name.empty()) {
    return origins;
  }
  // A rule may use the current name of a column that was renamed after it was copied.
  for (size_t i = 1; i < origins.size(); ++i) {
    for (ColumnId& name : later_names_of(origins[i])) {
      if (seen.insert(name).second) {
        origins.push_back(std::move(name));
      }
    }
  }
  return origins;
}

bool Lineage::was_renamed(const ColumnId& column) const {
  return later_names_.contains(folded(column));
}

std::vector<ColumnId> Lineage::later_names_of(const ColumnId& column) const {
  std::vector<ColumnId> names;
  for (const ColumnId& key : {column, ColumnId{column.table, ""}}) {
    if (const auto found = later_names_.find(key); found != later_names_.end()) {
      for (const ColumnId& later : found->second) {
        names.push_back({later.table, later.name.empty() ? column.name : later.name});
      }
    }
  }
  return names;
}

std::vector<ColumnId> Lineage::sources_of(const ColumnId& column) const {
  std::vector<ColumnId> sources;
  const auto add_source = [&](const ColumnId& source) {
    sources.push_back({source.table, source.name.empty() ? column.name : source.name});
  };
  for (const ColumnId& key : {column, ColumnId{column.table, ""}}) {
    if (const auto found = sources_.find(key); found != sources_.end()) {
      std::ranges::for_each(found->second, add_source);
    }
    for (auto [each, end] = renames_ahead_.equal_range(key); each != end && !column.name.empty();
         ++each) {
      add_source(each->second);
    }
  }
  // gh-ost's checkpoint table has a range of the key, in the columns NAME_min and NAME_max.
  const bool is_key_range = column.table.name.ends_with("_ghk") &&
                            (column.name.ends_with("_min") || column.name.ends_with("_max"));
  for (TableId& table : tables_shadowed_by(column.table)) {
    sources.push_back(
        {std::move(table), column.name.substr(0, column.name.size() - (is_key_range ? 4 : 0))});
  }
  return sources;
}

std::vector<TableId> tables_shadowed_by(const TableId& id) {
  static const std::vector<Pattern> layouts = {
      Pattern(R"(_(.+)_(?:gho|ghk|del|new|old|chkpnt))"),
      Pattern(R"(_(.+)_\d{14}_del)"),
      Pattern(R"(_(.+)_old_\d{8}_\d{6})"),
      Pattern(R"(lhm(?:n|a(?:_\d+){7})_(.+))"),
      Pattern(R"(__osc_(?:new|old|chg|tmp)_(.+))"),
  };
  std::vector<TableId> tables;
  if (!id.name.starts_with('_') && !id.name.starts_with("lhm")) {
    return tables;
  }
  for (const Pattern& layout : layouts) {
    if (const auto groups = layout.groups(id.name)) {
      tables.push_back({id.database, groups->at(0)});
      // pt-online-schema-change adds underscores until the name is free.
      for (std::string name = groups->at(0); name.starts_with('_');) {
        tables.push_back({id.database, name.erase(0, 1)});
      }
    }
  }
  return tables;
}

}  // namespace binwake
