#include "destination/mysql/mysql_destination.h"

#include <algorithm>
#include <set>

#include "base/ranges.h"
#include "destination/mysql/schema_follower.h"
#include "source/ddl/parser.h"
#include "source/stream/context.h"

namespace binwake::replica {
namespace {

constexpr std::string_view kIdentityQuery = "SELECT @@hostname, @@port, @@datadir, @@server_id";

[[noreturn]] void refuse_loop(std::string_view tables) {
  throw DeliveryError(
      "the source and the target are one server, where the changes to {} would be read and applied "
      "again without end. Name a database in the source's URL and another in the target's",
      tables);
}

// Empty if the source is a connector's topics.
std::vector<Endpoint> endpoints_of(const SourceOptions& source) {
  return source.endpoint.host.empty()
             ? std::vector<Endpoint>()
             : map_to_vector(stream::options_per_server(source), &SourceOptions::endpoint);
}

// Calls `use` for each server that answers, until it returns true. Throws if none answers.
void use_servers(const std::vector<Endpoint>& servers, const std::stop_token& stop,
                 const std::function<bool(mysql::Connection&)>& use) {
  size_t failures = 0;
  for (const Endpoint& server : servers) {
    try {
      mysql::Connection connection(server, stream::Context::kQuerySilenceMax, stop);
      if (use(connection)) {
        return;
      }
    } catch (const Error&) {
      if (++failures == servers.size()) {
        throw;
      }
    }
  }
}

std::set<Rows> identities_of(const std::vector<Endpoint>& servers, const std::stop_token& stop) {
  std::set<Rows> identities;
  use_servers(servers, stop, [&](mysql::Connection& connection) {
    identities.insert(connection.query(kIdentityQuery));
    return false;
  });
  return identities;
}

}  // namespace

// What the writers of one replica share. They run no statement on the control session but a skip's.
struct MysqlDestination::Shared {
  Shared(const Options& target, const SourceOptions& source, Log& log, const std::stop_token& stop)
      : options(target),
        metrics(source.metrics),
        source_servers(endpoints_of(source)),
        source_identities(identities_of(source_servers, stop)),
        control(options.target, stop),
        checkpoints(options, control),
        schema(options, control, checkpoints, log),
        is_same_server(source_identities.contains(control.query(kIdentityQuery))) {}

  const Options& options;
  std::shared_ptr<ConnectorMetrics> metrics;
  std::vector<Endpoint> source_servers;
  std::set<Rows> source_identities;
  Session control;
  CheckpointTable checkpoints;
  SchemaFollower schema;
  bool is_same_server;
  // Increases whenever a table of the target may have changed.
  uint64_t schema_version = 0;
};

MysqlDestination::MysqlDestination(const Options& options, const SourceOptions& source,
                                   const Clock& clock, Log& log, const std::stop_token& stop)
    : MysqlDestination(std::make_shared<Shared>(options, source, log, stop), clock, log, stop) {
  const Naming& naming = options.naming;
  if (shared_->is_same_server && naming.default_database.empty() && naming.databases.empty() &&
      naming.tables.empty()) {
    refuse_loop("every table");
  }
}

MysqlDestination::MysqlDestination(std::shared_ptr<Shared> shared, const Clock& clock, Log& log,
                                   const std::stop_token& stop)
    : shared_(std::move(shared)),
      options_(shared_->options),
      metrics_(*shared_->metrics),
      clock_(clock),
      log_(log),
      stop_(stop),
      writer_(options_, log, stop),
      state_(std::make_shared<TargetState>(
          options_, shared_->checkpoints, shared_->control, writer_.session(),
          std::bind_front(&MysqlDestination::check_request, this), clock, log)) {}

std::unique_ptr<ReplicaDestination> MysqlDestination::open_writer() {
  return std::make_unique<MysqlDestination>(shared_, clock_, log_, stop_);
}

std::optional<std::string> MysqlDestination::load_position(const std::string& name) const {
  return shared_->checkpoints.find(name);
}

void MysqlDestination::set_position(const std::string& name, const std::string& value) {
  // Under GTIDs, a table without transactions cannot be written after one that has them.
  writer_.flush();
  shared_->checkpoints.store(writer_.session(), name, value);
  has_set_position_ = true;
}

std::string MysqlDestination::state_place() const {
  return shared_->checkpoints.place();
}

void MysqlDestination::restore(const HistoryRecord& record) {
  if (record.role == HistoryRole::kChange) {
    SchemaStep step{record.database, record.ddl, {}, record.from_snapshot};
    if (!record.table_changes.empty()) {
      step.table_change = record.table_changes[0];
    }
    shared_->schema.restore(step);
  }
}

void MysqlDestination::start(const std::optional<engine::Checkpoint>& checkpoint) {
  if (!checkpoint) {
    return;
  }
  latest_offset_ = checkpoint->offset;
  is_inside_table_ = std::ranges::any_of(
      latest_offset_.snapshots, [](const SnapshotProgress& each) { return !each.after.empty(); });
  shared_->schema.resume();
  has_started_ = true;
  metrics_.record_offset(state_->stored_offset(), false);
}

void MysqlDestination::check_tables(const engine::Tables& tables) {
  for (const auto& [id, table] : tables) {
    if (has_started_ && options_.has_table(id)) {
      shared_->schema.masks().protect(*table);
    }
  }
}

void MysqlDestination::start_anew(std::span<const TableId> ids,
                                  std::span<const TablePtr> definitions,
                                  const std::optional<GtidSet>& gtids) {
  // With no connection to the source, only its GTIDs can show that it is the target.
  const mysql::Server& target = shared_->control.server();
  const auto looped = std::ranges::find_if(ids, [&](const TableId& id) {
    return options_.selection.has_table(options_.naming.table(id));
  });
  if (looped != ids.end() && gtids && !target.is_mariadb &&
      gtids->to_string().find(target.uuid) != std::string::npos) {
    report_risk(
        options_, log_, Risk::kSameServer,
        fmt::format("the connector's GTIDs show that the target {} is or was its source, where the "
                    "changes to {} would be published and applied again without end. Check --to",
                    options_.target.address(), looped->to_string()));
  }
  shared_->schema.start(ids, definitions);
  has_started_ = true;
}

void MysqlDestination::ensure_tables(std::span<const TablePtr> definitions) {
  ++shared_->schema_version;
  for (const TablePtr& table : definitions) {
    shared_->schema.claim_or_create(table);
  }
}

void MysqlDestination::refresh_writer() {
  if (std::exchange(schema_version_, shared_->schema_version) != shared_->schema_version) {
    writer_.forget_tables();
    source_table_ = nullptr;
    table_ = nullptr;
  }
}

TableTraits MysqlDestination::traits_of(const TablePtr& table) {
  refresh_writer();
  source_table_ = nullptr;
  const Binding& binding = writer_.table(table).binding();
  TableTraits traits{.has_key = binding.has_key()};
  for (const BoundColumn* column : binding.written_columns()) {
    traits.written_columns.push_back(column->index());
  }
  return traits;
}

CascadeRole MysqlDestination::cascade_role_of(const TableId& id) {
  refresh_writer();
  const ForeignKeys& keys = writer_.foreign_keys();
  const TableId target = options_.naming.table(id);
  return {.is_parent = keys.parents.contains(target),
          .is_child = keys.parents_by_child.contains(target),
          .is_linked = !keys.parents.empty() && keys.linked.contains(target),
          .ancestors = ForeignKeys::reached_from(target, keys.parents_by_child),
          .descendants = ForeignKeys::reached_from(target, keys.children_by_parent)};
}

ddl::Dialect MysqlDestination::dialect() const {
  return shared_->schema.dialect();
}

void MysqlDestination::begin_rows(const TablePtr& table, const Origin& origin) {
  // From topics, this runs for each row and on each writer's thread, and the commits show activity.
  if (!shared_->source_servers.empty()) {
    metrics_.record_activity();
  }
  refresh_writer();
  if (table != source_table_) {
    // A table that has a writer has been claimed.
    table_ = writer_.find(*table);
    if (table_ == nullptr && options_.has_table(table->id)) {
      shared_->schema.claim(table->id);
      shared_->schema.masks().protect(*table);
      table_ = &writer_.table(table);
    }
    source_table_ = table;
  }
  place_.file = origin.file;
  place_.offset = origin.offset;
  mode_ = {.is_replayed = given_mode_.is_replayed,
           .may_lack_rows = given_mode_.may_lack_rows || latest_offset_.snapshot_unfinished ||
                            !latest_offset_.snapshots.empty(),
           .checks_foreign_keys = origin.checks_foreign_keys,
           .has_only_key = given_mode_.has_only_key};
}

size_t MysqlDestination::write(const RowChange& change) {
  if (table_ == nullptr) {
    return 0;
  }
  ++rows_;
  if (!std::exchange(has_written_, true)) {
    metrics_.record_queue({}, metrics_.read_epoch_micros());
  }
  const Binding& binding = table_->binding();
  if (change.operation == Operation::kRead && std::exchange(is_inside_table_, false)) {
    passes_[binding.source().id].open_at = FilePosition();
  }
  if (change.mark != SnapshotMark::kNone && !binding.has_key()) {
    if (passes_[binding.source().id].starts_with(change.mark, place_, binding.source(),
                                                 binding.target_id())) {
      table_->delete_all();
    }
    is_pass_unmarked_ = change.mark == SnapshotMark::kIncremental;
  }
  return writer_.write(*table_, change, mode_);
}

// Without a key, a snapshot replaces all rows. Its first row does that, if it has one.
void MysqlDestination::report_empty_table(const TablePtr& table) {
  if (!options_.has_table(table->id) ||
      !shared_->control.has_rows(options_.naming.table(table->id))) {
    return;
  }
  begin_rows(table, {});
  if (!table_->binding().has_key()) {
    table_->delete_all();
    has_written_ = true;
  }
}

void MysqlDestination::truncate(const TablePtr& table, const Origin& /*origin*/) {
  if (!options_.has_table(table->id)) {
    return;
  }
  commit_at_boundary();
  refresh_writer();
  source_table_ = nullptr;
  shared_->schema.claim(table->id);
  if (is_inside_transaction_) {
    // TRUNCATE would commit the rows before it, without their position.
    writer_.flush();
    writer_.table(table).delete_all();
  } else {
    writer_.truncate(table->id);
  }
  has_written_ = true;
}

void MysqlDestination::change_schema(std::span<const SchemaChange> changes, const Origin& origin,
                                     const Position& position) {
  for (const SchemaChange& change : changes) {
    if (change.table_change) {
      check_for_loop(change.table_change->id);
    }
  }
  if (!has_started_) {
    check_first_snapshot(changes);
  }
  if (changes.empty()) {
    return;
  }
  const std::string place = position.in_log.to_string();
  // CREATE TABLE ... SELECT has its DDL first in a transaction, before any row.
  const bool was_inside =
      std::exchange(is_inside_transaction_, origin.session == nullptr && is_inside_transaction_);
  commit_at_boundary();
  is_inside_transaction_ = was_inside;
  follow(changes, {.place = place,
                   .statement = origin.gtid.empty() ? place : std::string(origin.gtid),
                   .session = origin.session});
}

void MysqlDestination::change_recorded_schema(std::span<const SchemaChange> changes,
                                              const RecordedStatement& statement) {
  follow(changes, {.place = statement.position.in_log.to_string(),
                   .statement = statement.id,
                   .epoch_micros = statement.position.epoch_seconds * kMicrosPerSecond,
                   .shows_timestamp_mode = statement.shows_timestamp_mode});
}

void MysqlDestination::follow(std::span<const SchemaChange> changes, SchemaStep step) {
  writer_.flush();
  ++shared_->schema_version;
  refresh_writer();
  for (const SchemaChange& change : changes) {
    metrics_.record_activity();
    step.database = change.database;
    step.ddl = change.ddl;
    step.table_change = change.table_change;
    step.is_description = change.mark != SnapshotMark::kNone;
    if (std::optional<std::string> sql = read_full_definition(change)) {
      step.ddl = std::move(*sql);
      step.is_description = true;
    }
    shared_->schema.follow(step);
    ++step.number;
  }
}

// A table that joins later is described by its columns and key alone, but the target can repeat a
// cascade only with the foreign keys. Returns the source's CREATE TABLE, if the target needs it.
std::optional<std::string> MysqlDestination::read_full_definition(
    const SchemaChange& change) const {
  const auto& described = change.table_change;
  if (!change.history_only || change.mark != SnapshotMark::kNone || !described ||
      !described->table || shared_->source_servers.empty() || !options_.has_table(described->id) ||
      shared_->control.show_create(options_.naming.table(described->id))) {
    return std::nullopt;
  }
  std::string sql;
  bool is_mariadb = false;
  use_servers(shared_->source_servers, stop_, [&](mysql::Connection& source) {
    is_mariadb = source.is_mariadb();
    try {
      sql = source.query("SHOW CREATE TABLE " + described->id.to_sql()).at(0).at(1);
    } catch (const mysql::Refusal&) {
      return false;
    }
    return true;
  });
  if (sql.empty()) {
    return std::nullopt;  // it has been dropped or renamed since
  }
  const ddl::Statement parsed = ddl::parse_statement(
      sql, {.database = described->id.database, .dialect = {.is_mariadb = is_mariadb}});
  const auto* create = std::get_if<ddl::CreateTable>(&parsed.body);
  if (create == nullptr) {
    return std::nullopt;
  }
  // The server prints some labels with '?', which the description may have put right.
  const auto is_same = [](const ddl::ColumnDefinition& current, const Column& column) {
    return current.column.name == column.name && current.column.type == column.type &&
           current.column.length == column.length && current.column.labels == column.labels;
  };
  if (std::ranges::equal(create->columns, described->table->columns, is_same)) {
    return sql;
  }
  if (!create->elements.cascades.empty()) {
    report_risk(options_, log_, Risk::kCascades,
                fmt::format("table {} has been altered since, so it would be created without its "
                            "foreign keys, which cascade. Create it on the target as it was then",
                            described->id.to_string()));
  }
  return std::nullopt;
}

// `changes` are the first snapshot's table definitions. Nothing has been written yet.
void MysqlDestination::check_first_snapshot(std::span<const SchemaChange> changes) {
  std::vector<TableId> ids;
  std::vector<TablePtr> definitions;
  for (const SchemaChange& change : changes) {
    const auto& table = change.table_change;
    if (table && table->table && options_.has_table(table->id)) {
      ids.push_back(table->id);
      definitions.push_back(table->table);
      if (!options_.masks.empty()) {
        const SchemaStep step{change.database, change.ddl, table, true};
        shared_->schema.masks().check(step, ParsedDdl::of(step, dialect()));
      }
    }
  }
  start_anew(ids, definitions, std::nullopt);
}

void MysqlDestination::check_start(std::span<const TablePtr> tables) {
  std::vector<TableId> ids;
  for (const TablePtr& table : tables) {
    check_for_loop(table->id);
    ids.push_back(table->id);
  }
  if (!state_->load_checkpoint()) {
    shared_->schema.check_start(ids, tables);
  }
}

void MysqlDestination::check_for_loop(const TableId& id) const {
  if (shared_->is_same_server && options_.has_table(id) &&
      options_.has_table(options_.naming.table(id))) {
    refuse_loop(id.to_string());
  }
}

// A snapshot beside the stream needs a key, to match its rows with the stream's changes.
std::string MysqlDestination::check_request(const TableId& id) {
  const auto table = shared_->schema.tables().find(id);
  if (table == shared_->schema.tables().end()) {
    return fmt::format("this apply does not take table {}. Check its --table", id.to_string());
  }
  try {
    if (Binding(table->second, options_, shared_->control, log_).has_key()) {
      return "";
    }
  } catch (const Error& error) {
    if (error.recovery() != Recovery::kFatal) {
      throw;
    }
    return error.what();
  }
  return fmt::format(
      "table {} cannot be read again beside the stream, since it has no key on the target. Repair "
      "it with binwake verify --repair-sql",
      id.to_string());
}

void MysqlDestination::advance(const Offset& offset, bool /*is_urgent*/) {
  constexpr uint64_t kRowsPerCommit = 50'000;
  if (is_inside_transaction_) {
    return;
  }
  latest_offset_ = offset;
  has_moved_ = true;
  if (writer_.uncommitted_rows() >= kRowsPerCommit || is_commit_due()) {
    commit_at_boundary();
  }
}

void MysqlDestination::idle() {
  if (is_inside_transaction_) {
    throw Outage("the source was lost in the middle of a transaction");
  }
  metrics_.record_activity();
  if (std::exchange(is_pass_unmarked_, false)) {
    passes_.clear();
  }
  if (has_uncommitted_changes() || is_commit_due()) {
    commit_at_boundary();
  }
}

bool MysqlDestination::commit() {
  // A stop may have interrupted a statement, so the open transaction is rolled back.
  if (stop_.stop_requested()) {
    throw Stopped();
  }
  commit_at_boundary();
  return true;
}

bool MysqlDestination::has_uncommitted_changes() const {
  return has_written_ || state_->has_uncommitted_records();
}

void MysqlDestination::commit_at_boundary() {
  const bool has_offset = latest_offset_ != Offset() && (has_uncommitted_changes() || has_moved_);
  if (is_inside_transaction_ || !(has_offset || has_set_position_)) {
    return;
  }
  writer_.flush();
  if (has_offset) {
    state_->store_checkpoint(latest_offset_);
  }
  writer_.commit();
  has_written_ = has_moved_ = has_set_position_ = false;
  last_commit_ = clock_.now();
  metrics_.record_activity();
  metrics_.record_queue({}, std::nullopt);
  metrics_.record_offset(state_->stored_offset(), has_offset);
}

}  // namespace binwake::replica
