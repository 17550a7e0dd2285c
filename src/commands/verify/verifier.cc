#include "commands/verify/verifier.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "commands/verify/scan.h"
#include "config/redaction.h"
#include "net/mysql/connection.h"
#include "runtime/pipeline/capture_guard.h"

namespace binwake::verify {
namespace {

class Verifier {
 public:
  Verifier(const Options& options, replica::Target& target, Listener& listener, Log& log,
           const std::stop_token& stop)
      : options_(options),
        spec_(target.spec()),
        listener_(listener),
        log_(log),
        source_(options.source, stop),
        target_(target.open_reader(stop)),
        monitor_(source_, *target_, options, clock_, log, stop) {}

  Summary run() {
    const TableList tables = choose_tables();
    refuse_self_comparison(tables);
    refuse_mistyped_masks();
    refuse_other_salt(tables);
    warn_of_other_tables(tables);
    uint64_t estimated_rows = 0;
    for (const auto& [id, rows] : tables) {
      estimated_rows += rows;
    }
    Progress progress(clock_, log_, tables.size(), estimated_rows);
    Summary summary;
    for (const auto& [id, rows] : tables) {
      progress.enter_table(id.to_string());
      const TableOutcome outcome = compare(id, progress);
      summary.add(outcome);
      listener_.on_table(outcome);
    }
    listener_.on_end(summary);
    return summary;
  }

 private:
  // Throws for a name that matches no table, so that a typo cannot give a clean result.
  TableList choose_tables() {
    const Selection& selection = spec_.selection;
    TableList tables = source_.list_tables();
    std::erase_if(tables, [&](const auto& entry) {
      return !selection.has_table(entry.first) || is_state_of_apply(entry.first) ||
             !(options_.tables.empty() || matches_any(options_.tables, entry.first.to_string()));
    });
    const std::string advice =
        fmt::format("Check the names, and that user {} has SELECT", options_.source.user);
    for (const Pattern& name : options_.tables) {
      const auto matches = [&](const auto& entry) { return name.matches(entry.first.to_string()); };
      if (std::ranges::none_of(tables, matches)) {
        throw UsageError("the source has no table {}. {}", config::without_secrets(name.written()),
                         advice);
      }
    }
    if (tables.empty()) {
      throw UsageError("the source has no table to compare{}. {}",
                       selection.databases.include.empty() ? "" : " in the URL's database", advice);
    }
    return tables;
  }

  [[nodiscard]] bool is_state_of_apply(const TableId& id) const {
    return id.database == spec_.state_database && id.name.starts_with("apply_");
  }

  void refuse_self_comparison(const TableList& tables) {
    if (!target_->is_same_server(source_)) {
      return;
    }
    for (const auto& [id, rows] : tables) {
      if (spec_.naming.table(id) == id) {
        throw UsageError(
            "both URLs lead to one server, so {} would be compared with itself. Name another "
            "server, or another database in TARGET_URL",
            id.to_string());
      }
    }
  }

  // With a typo, a repair would bring the clear values. A replica's own record prevents that, and
  // it also knows the columns that have been renamed since.
  void refuse_mistyped_masks() {
    if (spec_.masks.empty() || !target_->read_masked_columns().empty()) {
      return;
    }
    const auto columns = source_.connection.query(
        "SELECT CONCAT_WS('.', table_schema, table_name, column_name) FROM "
        "information_schema.columns");
    for (const ColumnRule& mask : spec_.masks) {
      for (const Pattern& name : mask.columns) {
        const auto matches = [&](const auto& row) { return name.matches(row.at(0)); };
        if (!spec_.is_pending(name) && std::ranges::none_of(columns, matches)) {
          throw UsageError(
              "--mask {0} matches no column. Correct the name. If the column does not exist yet, "
              "add --pending {0}",
              name.written());
        }
      }
    }
  }

  // A repair would replace every hash with a wrong one.
  void refuse_other_salt(const TableList& tables) {
    const auto hash = std::ranges::find_if(spec_.masks, &ColumnRule::hashes);
    if (hash == spec_.masks.end()) {
      return;
    }
    std::set<TableId> copies;
    for (const auto& [id, rows] : tables) {
      copies.insert(spec_.naming.table(id));
    }
    std::map<std::string, CaptureNote> notes = target_->read_hashing_applies(copies);
    // A name that was given up leaves its note behind.
    const auto is_named = [&](const auto& each) {
      return std::ranges::count(options_.apply_names, each.first) > 0;
    };
    if (std::ranges::any_of(notes, is_named)) {
      std::erase_if(notes, std::not_fn(is_named));
    }
    for (const auto& [name, note] : notes) {
      if (!note.salt_check.empty() &&
          note.salt_check != pipeline::salt_check_of(*hash, note.salt_nonce)) {
        throw Error(
            "the replica {} was hashed with another salt, so every hash would differ. Put that "
            "salt in BINWAKE_MASK_SALT or mask-salt, or give the --name of the replica that you "
            "mean",
            name);
      }
    }
  }

  void warn_of_other_tables(const TableList& tables) {
    const NameFilter& named = spec_.selection.tables;
    if (!named.include.empty() || !named.exclude.empty() || !options_.tables.empty()) {
      return;
    }
    std::set<TableId> copies;
    std::set<std::string> databases;
    for (const auto& [id, rows] : tables) {
      databases.insert(copies.insert(target_->as_stored(spec_.naming.table(id))).first->database);
    }
    std::vector<std::string> others;
    for (const auto& [id, rows] : target_->list_tables()) {
      if (databases.contains(target_->as_stored(id).database) &&
          !copies.contains(target_->as_stored(id))) {
        others.push_back(id.to_string());
      }
    }
    if (const size_t count = others.size(); count > 0) {
      constexpr size_t kNamedMax = 10;
      others.resize(std::min(count, kNamedMax));
      log_.warn("the target has {} that the source does not show, which will not be compared: {}{}",
                counted(count, "table"), join(others, ", "), count > kNamedMax ? ", ..." : "");
    }
  }

  // Absent if the target lacks the table.
  std::optional<Plan> read_plan(const PerSide<TableId>& ids) {
    std::optional<Definition> source = Definition::read(source_.connection, ids[kSource]);
    if (!source) {
      throw mysql::Refusal(mysql::Refusal::kNoSuchTable, "it has left the source meanwhile");
    }
    std::optional<Definition> target = target_->read_definition(ids[kTarget]);
    if (!target) {
      return std::nullopt;
    }
    // A mask is recorded before its column is made, so this read comes last.
    return Plan::make({std::move(*source), std::move(*target)}, spec_,
                      target_->read_masked_columns());
  }

  TableOutcome compare(const TableId& id, Progress& progress) {
    TableOutcome outcome{.ids = {id, spec_.naming.table(id)}};
    try {
      std::optional<Plan> plan = read_plan(outcome.ids);
      if (!plan || !plan->missing_columns.empty()) {
        // The target may not have applied the DDL yet.
        monitor_.catch_up();
        plan = read_plan(outcome.ids);
      }
      outcome.is_missing = !plan;
      if (plan) {
        outcome.missing_columns = plan->missing_columns;
        scan_table({options_,
                    *plan,
                    {target_->open_source_table(source_, *plan), target_->open_table(*plan)},
                    monitor_,
                    progress,
                    listener_,
                    outcome});
      }
    } catch (const UnreadableTable& error) {
      outcome.failure = error.what();
    } catch (const mysql::Refusal& refusal) {
      outcome.failure =
          fmt::format("{}. {}", refusal.what(),
                      refusal.is_denial() ? "Grant SELECT on the whole table"
                                          : "If the table was being altered, run verify again");
    }
    return outcome;
  }

  const Options& options_;
  const replica::Spec& spec_;
  Listener& listener_;
  Log& log_;
  Clock clock_;
  MysqlSession source_;
  std::unique_ptr<Reader> target_;
  ReplicaMonitor monitor_;
};

}  // namespace

Summary compare_servers(const Options& options, replica::Target& target, Listener& listener,
                        Log& log, const std::stop_token& stop) {
  return Verifier(options, target, listener, log, stop).run();
}

}  // namespace binwake::verify
