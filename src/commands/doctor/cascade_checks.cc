#include "commands/doctor/cascade_checks.h"

#include <algorithm>

#include "base/ranges.h"
#include "model/setting_ids.h"
#include "source/cascade/foreign_key_graph.h"

namespace binwake::doctor {
namespace {

uint64_t estimate_rows(mysql::Connection& connection, const TableId& id) {
  const auto rows =
      connection.query(fmt::format("SELECT table_rows FROM information_schema.tables WHERE "
                                   "table_schema = {} AND table_name = {}",
                                   quote_string(id.database), quote_string(id.name)));
  return rows.empty() ? 0 : parse_number<uint64_t>(rows[0].at(0)).value_or(0);
}

uint64_t estimate_index_bytes_per_row(const cascade::Child& child) {
  constexpr uint64_t kBytesWithIntegers = 25;
  // Few keys are longer than a UUID's text, whatever their columns allow.
  constexpr int kValueBytesMax = 36;
  constexpr int kUnsizedValueBytes = 8;
  uint64_t bytes = kBytesWithIntegers;
  for (const Column& column : std::span(child.columns).first(child.indexed_count)) {
    if (!is_integer(column.type)) {
      // The index has a value both under the row's key and under the foreign key.
      bytes += 2 * static_cast<uint64_t>(
                       std::clamp(column.length.value_or(0), kUnsizedValueBytes, kValueBytesMax));
    }
  }
  return bytes * static_cast<uint64_t>(
                     std::ranges::count_if(child.foreign_keys, &cascade::ForeignKey::is_indexed));
}

std::string describe_index(const cascade::ForeignKeyGraph& graph, mysql::Connection& connection) {
  uint64_t rows = 0;
  uint64_t bytes = 0;
  size_t tables = 0;
  for (const cascade::Child& child : graph.children) {
    if (child.key_count > 0 && child.is_indexed()) {
      const uint64_t count = estimate_rows(connection, child.id);
      rows += count;
      bytes += count * estimate_index_bytes_per_row(child);
      ++tables;
    }
  }
  return tables == 0
             ? "That needs no index"
             : fmt::format("That needs a local index of {}: about {} to read, and about {} of disk",
                           counted(tables, "table"), counted(rows, "row"), rough_size(bytes));
}

void check_followed_cascades(const cascade::ForeignKeyGraph& graph, mysql::Connection& connection,
                             Checks& checks) {
  std::vector<std::string> followed;
  std::vector<std::string> findings;
  std::vector<std::string> fixes;
  std::vector<std::string> keyless;
  for (const cascade::Child& child : graph.children) {
    if (child.key_count > 0 && child.is_captured) {
      followed.push_back(child.id.to_string());
    } else if (child.key_count == 0) {
      keyless.push_back(child.id.to_string());
      fixes.resize(1, fmt::format("ALTER TABLE {} ADD PRIMARY KEY (...)", child.id.to_sql()));
    }
  }
  if (!keyless.empty()) {
    findings.push_back("cascades into or through a table with no key give no events: " +
                       list_some(keyless));
  }
  if (!graph.unreadable.empty()) {
    const std::vector<std::string> names = map_to_vector(graph.unreadable, &TableId::to_string);
    findings.push_back(
        "cascades from or through a table that this user may not read cannot be followed: " +
        list_some(names));
    fixes.push_back(fmt::format("GRANT SELECT ON {} to this user", graph.unreadable[0].to_sql()));
  }
  if (!followed.empty()) {
    findings.push_back(fmt::format("the rows that foreign keys change are published for {}. {}",
                                   list_some(followed), describe_index(graph, connection)));
  }
  checks.add("tables.cascades", fixes.empty(), Check::Verdict::kWarn, join(findings, "; "),
             join(fixes, "; "));
}

}  // namespace

void check_cascades(const stream::Context& context, mysql::Connection& connection, Checks& checks) {
  using enum Check::Verdict;
  const auto graph = cascade::ForeignKeyGraph::read(context, connection);
  if (graph.children.empty() || graph.is_logged) {
    checks.add("tables.cascades", true, kWarn,
               graph.children.empty() ? "no foreign key cascades"
                                      : "the server logs the rows that foreign keys change",
               "");
  } else if (context.options.cascades.mode == CascadeOptions::Mode::kPublish) {
    check_followed_cascades(graph, connection, checks);
  } else {
    std::vector<std::string> names;
    for (const cascade::Child& child : graph.children) {
      if (child.is_captured) {
        names.push_back(child.id.to_string());
      }
    }
    checks.add("tables.cascades", false, kWarn,
               "cascaded changes give no events: " + list_some(names),
               checks.text("remove {}", setting::kIgnoreCascades));
  }
}

}  // namespace binwake::doctor
