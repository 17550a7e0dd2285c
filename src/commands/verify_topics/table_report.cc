#include "commands/verify_topics/table_report.h"

#include <algorithm>

#include "base/text.h"
#include "model/setting_ids.h"

namespace binwake::verify {
namespace {

// The setting by which the first snapshot has left out rows of the table. Empty for none.
std::string setting_that_omits_rows(const SourceOptions& source, const TableId& id,
                                    const Log& log) {
  const auto* start = std::get_if<FromSnapshot>(&source.start);
  if (start == nullptr || !start->with_rows) {
    return log.text("{}", setting::kSnapshotMode);
  }
  // Connect only.
  if (!reconcile::is_in_snapshots(source.snapshot, id)) {
    return std::string(setting::kSnapshotTables.connect);
  }
  // Connect only.
  return reconcile::overrides_of(source.snapshot, id).empty()
             ? ""
             : std::string(setting::kSelectOverrides.connect);
}

// What may explain a difference between one table and its topic.
struct Causes {
  bool is_trimmed = false;
  std::string omitting_setting;
  bool skips_deletes = false;
  std::optional<int64_t> kept_until_epoch_millis;

  [[nodiscard]] Difference::Kind kind_of(const Suspect& suspect) const {
    if (!suspect.is_confirmed) {
      return Difference::kUnsettled;
    }
    if (suspect.copies_in_topic == suspect.copies_in_table) {
      return Difference::kChanged;
    }
    if (suspect.copies_in_topic > suspect.copies_in_table) {
      const bool is_kept = skips_deletes || suspect.epoch_millis <= kept_until_epoch_millis;
      return is_kept ? Difference::kKept : Difference::kExtra;
    }
    // Nothing explains a key whose last record is a delete.
    if (suspect.has_key && suspect.epoch_millis) {
      return Difference::kMissing;
    }
    if (is_trimmed) {
      return Difference::kTrimmed;
    }
    return omitting_setting.empty() ? Difference::kMissing : Difference::kUnpublished;
  }
};

std::vector<NamedCell> cells_of(std::string_view text,
                                const std::function<bool(const std::string&)>& hides) {
  std::vector<Member> members = members_of(text);
  if (members.empty()) {
    members = {{"key", text}};
  }
  std::vector<NamedCell> cells;
  for (const Member& member : members) {
    NamedCell& cell = cells.emplace_back(NamedCell{unquoted('"' + std::string(member.name) + '"')});
    if (hides(cell.name)) {
      cell.value = "<hidden>";
    } else if (member.text.size() >= 2 && member.text.starts_with('"')) {
      cell.value = unquoted(member.text);
    } else if (member.text != "null") {
      cell.value = std::string(member.text);
    }
  }
  return cells;
}

std::vector<std::string> notes_on(const ComparedTable& table, const Causes& causes,
                                  const TableOutcome& outcome, bool lacks_keys) {
  const auto has = [&](Difference::Kind kind) { return outcome.differences.at(kind) > 0; };
  std::vector<std::string> notes;
  if (has(Difference::kUnsettled)) {
    notes.push_back(table.lag.empty() ? "the unsettled rows kept changing. Verify again"
                                      : table.lag);
  }
  if (has(Difference::kTrimmed)) {
    notes.emplace_back(
        "retention has removed part of the topic, so a replay lacks the trimmed rows. To keep "
        "them, give the topic cleanup.policy=compact, or no retention limit, before the repair");
  } else if (table.is_trimmed) {
    notes.emplace_back("retention has removed part of the topic");
  }
  if (has(Difference::kUnpublished)) {
    notes.push_back(fmt::format("{} leaves existing rows unpublished. The repair publishes them",
                                causes.omitting_setting));
  }
  if (has(Difference::kKept)) {
    // Connect only: no pipeline skips deletes.
    const std::string cause =
        causes.skips_deletes
            ? fmt::format("{} has d, so the topic keeps deleted rows",
                          setting::kSkippedOperations.connect)
            : std::string("the topic keeps rows that DDL has removed, as the settings then asked");
    notes.push_back(
        cause +
        ". No snapshot deletes them. --json lists their keys, for which you can write tombstones");
  }
  if (lacks_keys && outcome.topics->needs_snapshot && outcome.rows[kTarget] > 0) {
    notes.emplace_back(
        "its records have no key, so the repair alone would add every row again. First give the "
        "table a primary key, or pause its writers and empty the topic with "
        "kafka-delete-records.sh");
  }
  if (const std::set<std::string>& fields = table.rows.uncompared_fields(); !fields.empty()) {
    notes.push_back(fmt::format("some records lack {}, and were compared on the other columns",
                                join(std::vector(fields.begin(), fields.end()), ", ")));
  }
  return notes;
}

}  // namespace

TableOutcome report_rows(ComparedTable& table, const PipelineSpec& connector,
                         const ExpectedRecords& expected, Listener& listener, const Log& log) {
  TableOutcome outcome{.ids = {table.id(), table.id()}, .failure = table.failure};
  TopicOutcome& topics = outcome.topics.emplace();
  topics.names.assign(table.route.topics.begin(), table.route.topics.end());
  if (!table.failure.empty()) {
    return outcome;
  }
  outcome.rows = {table.rows.table_rows(), table.rows.topic_rows()};
  const Causes causes{table.is_trimmed, setting_that_omits_rows(connector.source, table.id(), log),
                      connector.format.skipped_operations.find('d') != std::string::npos,
                      expected.removal_policy().kept_until(table.id())};
  // A connector that is behind has yet to see the DDL that its column rules would follow.
  const bool hides_all = !table.lag.empty() && expected.selection().lineage;
  const auto hides = [&](const std::string& field) {
    return hides_all || expected.hides(*table.definition, field);
  };
  bool lacks_keys = false;
  table.rows.visit_suspects([&](const Suspect& suspect) {
    lacks_keys |= !suspect.has_key;
    const int64_t copies = std::abs(suspect.copies_in_topic - suspect.copies_in_table);
    RowReport row{.table = table.id(),
                  .kind = causes.kind_of(suspect),
                  .copies = static_cast<uint64_t>(std::max<int64_t>(copies, 1))};
    if (suspect.has_key || suspect.is_confirmed) {
      row.key = cells_of(suspect.text, hides);
    }
    if (suspect.is_confirmed) {
      row.changed_columns = suspect.changed_fields;
    }
    outcome.differences.at(row.kind) += row.copies;
    topics.needs_snapshot |= row.kind != Difference::kUnsettled && row.kind != Difference::kKept;
    listener.on_row(row);
  });
  topics.notes = notes_on(table, causes, outcome, lacks_keys);
  return outcome;
}

}  // namespace binwake::verify
