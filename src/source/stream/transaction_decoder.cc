#include "source/stream/transaction_decoder.h"

#include <algorithm>

#include "base/error.h"
#include "base/ranges.h"
#include "base/unicode.h"
#include "model/setting_ids.h"
#include "source/ddl/lineage_links.h"
#include "source/stream/definitions.h"
#include "source/stream/history_filter.h"
#include "source/stream/lineage_guesses.h"
#include "source/stream/log_reader.h"
#include "source/stream/unlogged_changes.h"

namespace binwake::stream {

using binlog::Event;
using binlog::EventType;

void TransactionDecoder::receive(Transaction& transaction) {
  drift_.collect_new_tables(transaction);
  if (std::exchange(transaction.follows_server_start, false)) [[unlikely]] {
    temporaries_.on_server_start();
    memory_tables_.on_server_start(transaction.start());
  }
}

void TransactionDecoder::check_rollback(Transaction& transaction) {
  transaction_ = &transaction;
  transaction.events.replay(std::bind_front(&TransactionDecoder::check_undone, this));
}

void TransactionDecoder::check_undone(const Event& event) {
  LoggedStatement logged = LoggedStatement::parse(context_, *transaction_, event);
  temporaries_.tables().follow(logged.statement, logged.session);
  auto* rows = std::get_if<ddl::RowStatement>(&logged.statement.body);
  if (rows == nullptr) {
    return;
  }
  std::erase_if(rows->tables, [&](const TableId& id) {
    std::optional<StorageEngine> engine;
    if (context_.options.selection.has_table(id)) {
      decoders_.connection().use([&](auto& connection) { engine = read_engine(connection, id); });
    }
    return !engine || engine->has_transactions;
  });
  if (!rows->tables.empty()) {
    check_row_statement(*rows, event.offset);
  }
}

void TransactionDecoder::publish(Transaction& transaction, const FilePosition& start,
                                 const Position& before, const Position& after,
                                 std::function<void()> report_offset) {
  relearn_outdated_tables(start, before);
  drift_.check(start, after.in_log);
  const SourceOptions& options = context_.options;
  const bool filters_sources =
      !options.gtid_sources.include.empty() || !options.gtid_sources.exclude.empty();
  drops_rows_ = filters_sources && options.drops_other_sources_rows && transaction.gtid &&
                !options.gtid_sources.admits(transaction.gtid->source_name());
  report_offset_ = std::move(report_offset);
  unreported_bytes_ = 0;
  transaction_ = &transaction;
  gtid_.clear();
  if (transaction.gtid) {
    transaction.gtid->append_to(gtid_);
  }
  query_.reset();
  mapped_.clear();

  const bool is_explicit = transaction.kind != Transaction::Kind::kStatement && !drops_rows_;
  if (is_explicit) {
    listener_.begin_transaction(origin_at(transaction.offset, transaction.begin_epoch_seconds));
  }
  transaction.events.replay([&](const Event& event) {
    try {
      publish_event(event, before, after);
    } catch (const Error&) {
      rethrow_at({transaction.file, event.offset});
    }
  });
  if (is_explicit) {
    listener_.end_transaction(origin_at(transaction.offset, transaction.end_epoch_seconds));
  }
  relearn_outdated_tables(after.in_log, after);
}

void TransactionDecoder::relearn_outdated_tables(const FilePosition& reached, const Position& at) {
  for (auto each = outdated_until_.begin(); each != outdated_until_.end();) {
    if (reached < each->second) {
      ++each;
      continue;
    }
    if (learn_table(each->first, at)) {
      drift_.forget(each->first);
      context_.log.info(
          "table {0} now uses the server's definition. binwake snapshot --table {0} publishes its "
          "rows again",
          each->first.to_string());
    }
    each = outdated_until_.erase(each);
  }
}

void TransactionDecoder::replay_ddl(Transaction& transaction) {
  visit_statements(context_, transaction, temporaries_.tables(),
                   [&](const auto& statement, const auto& session) {
                     follow_lineage(statement, session);
                     const std::vector<SchemaChange> changes =
                         catalog_.apply(statement, session).changes;
                     decoders_.forget(changes);
                     // The history has these changes already. This only updates the filter.
                     context_.history.filter(changes);
                   });
}

void TransactionDecoder::forget_definitions(const Position& at) {
  std::vector<SchemaChange> drops = map_to_vector(
      catalog_.tables(), [](const auto& each) { return ddl::history_only_drop(each.first); });
  for (const SchemaChange& drop : drops) {
    catalog_.mark_unknown(drop.table_change->id);
  }
  decoders_.forget(drops);
  listener_.change_schema(context_.history.filter(std::move(drops)), {}, at);
}

Origin TransactionDecoder::origin_at(uint64_t offset, uint32_t epoch_seconds) const {
  const bool has_commit_time = transaction_->has_exact_time();
  return {
      .epoch_micros = has_commit_time ? transaction_->commit_epoch_micros
                                      : int64_t{epoch_seconds} * kMicrosPerSecond,
      .server_id = transaction_->server_id,
      .gtid = gtid_.view(),
      .file = transaction_->file,
      .offset = offset,
  };
}

void TransactionDecoder::publish_event(const Event& event, const Position& before,
                                       const Position& after) {
  if (drops_rows_ && (event.type == EventType::kTableMap || binlog::is_rows_event(event.type))) {
    // Connect only.
    context_.log.warn_once("the rows from source {} are left out, by {}",
                           transaction_->gtid->source_name(), setting::kGtidSources);
    if (cascades_ == nullptr) {
      return;
    }
  }
  switch (event.type) {
    case EventType::kTableMap:
      map_table(event, before);
      break;
    case EventType::kRowsQuery:
    case EventType::kAnnotateRows:
      query_ = valid_utf8(binlog::rows_query_text(event));
      break;
    case EventType::kQuery:
    case EventType::kExecuteLoadQuery:
      if (Transaction::is_undone(event)) {
        check_undone(event);
      } else {
        publish_statement(event, before, after);
      }
      break;
    case EventType::kIncident:
      report_missing_rows(
          Error(Fault{"incident"}, "the server logged an incident ({}), so changes are missing",
                binlog::incident_text(event)),
          event.offset);
      if (cascades_ != nullptr) {
        cascades_->miss_all_rows();
      }
      break;
    default:
      publish_rows(event, before, after);
  }
}

std::shared_ptr<binlog::RowDecoder> TransactionDecoder::find_decoder(const Event& event,
                                                                     const Position& before) {
  if (!outdated_until_.empty() && outdated_until_.contains(mapped_table_id(context_, event.body))) {
    return nullptr;
  }
  std::optional<Error> difference;
  try {
    auto decoder = decoders_.find(event.body, before);
    const std::string* drift = drift_.find(decoder->table()->id);
    if (drift == nullptr) {
      return decoder;
    }
    difference = Error(Fault{"drifted_definition", decoder->table()->id.to_string()},
                       "table {} differs on the server from its known definition: {}",
                       decoder->table()->id.to_string(), *drift);
  } catch (const OutdatedDefinition& error) {
    difference = error;
  } catch (const UnknownDefinition& error) {
    skip_or_stop(BadEvent::Kind::kUnknownDefinition, event.offset, error);
    return nullptr;
  }
  skip_or_stop(
      BadEvent::Kind::kUnknownDefinition, event.offset,
      Error(
          difference->fault(),
          "{}. No DDL in the binlog explains that, so it was altered with sql_log_bin=0 or behind "
          "a binlog filter; under binlog_row_metadata=FULL that would have been followed{}",
          difference->message(),
          UserMessage(". A skip leaves out this table's changes up to the present end of the "
                      "binlog, and {} then publishes its rows again",
                      setting::kSnapshotTable)
              .or_else("")));
  decoders_.connection().use([&](mysql::Connection& connection) {
    outdated_until_[mapped_table_id(context_, event.body)] =
        mysql::read_end_of_log(connection, context_.server, false).in_log;
  });
  return nullptr;
}

bool TransactionDecoder::is_captured(const Event& table_map) {
  constexpr size_t kNamesMax = 100'000;
  const auto head = binlog::TableMapHead::parse(table_map.body);
  if (const auto known = captured_names_.find(head.names); known != captured_names_.end()) {
    return known->second;
  }
  if (captured_names_.size() >= kNamesMax) {
    captured_names_.clear();
  }
  return captured_names_[std::string(head.names)] = context_.options.selection.has_table(head.id());
}

// Trouble with a table that nobody has asked for must not stop the stream.
void TransactionDecoder::map_uncaptured_table(const Event& event, const Position& before) {
  const uint64_t number = binlog::TableMapHead::parse(event.body).number;
  std::erase_if(mapped_, [&](const MappedTable& each) { return each.number == number; });
  mapped_.push_back({.number = number, .is_captured = false});
  if (drops_rows_ && !cascades_->wants(mapped_table_id(context_, event.body))) {
    return;
  }
  try {
    mapped_.back().decoder = decoders_.find(event.body, before);
  } catch (const TransientError&) {
    throw;
  } catch (const DeliveryError&) {
    throw;
  } catch (const Error&) {
    const TableId id = mapped_table_id(context_, event.body);
    context_.log.warn_once(
        "the definition of table {} is not known, so its cascades are found by comparing its "
        "children with their topics. Let this user SELECT it, or set binlog_row_metadata=FULL",
        id.to_string());
    cascades_->miss_rows(id);
  }
}

void TransactionDecoder::map_table(const Event& event, const Position& before) {
  // Without a follower, the transaction has only captured tables.
  if (cascades_ != nullptr && (drops_rows_ || !is_captured(event))) {
    map_uncaptured_table(event, before);
    return;
  }
  const uint64_t number = binlog::TableMapHead::parse(event.body).number;
  std::shared_ptr<binlog::RowDecoder> decoder = find_decoder(event, before);
  if (!decoder && cascades_ != nullptr) {
    cascades_->miss_rows(mapped_table_id(context_, event.body));
  }
  if (decoder && memory_tables_.is_watching() &&
      memory_tables_.needs_truncate(decoder->table()->id)) [[unlikely]] {
    publish_truncate(decoder->table()->id, origin_at(event.offset, event.epoch_seconds));
  }
  std::erase_if(mapped_, [&](const MappedTable& each) { return each.number == number; });
  const bool has_doubts =
      decoder && decoder->has_uncertain_labels() && !context_.options.trusts_printed_labels;
  mapped_.push_back({number, std::move(decoder), std::string(has_doubts ? event.body : "")});
}

void TransactionDecoder::publish_rows(const Event& event, const Position& before,
                                      const Position& after) {
  constexpr size_t kBytesPerReport = 4096;
  const binlog::RowsEvent rows = binlog::RowsEvent::parse(event);
  const auto mapped = std::ranges::find(mapped_, rows.table_number, &MappedTable::number);
  if (mapped == mapped_.end()) {
    throw Error("damaged data: rows of a table that no table map names");
  }
  if (!mapped->decoder) {
    return;
  }
  if (!mapped->table_map.empty() && decoders_.learn_labels(*mapped->decoder, rows, before, after)) {
    mapped->decoder = decoders_.find(mapped->table_map, before);
  }
  Origin origin = origin_at(event.offset, event.epoch_seconds);
  origin.thread = transaction_->thread;
  origin.query = query_;
  origin.checks_foreign_keys = rows.checks_foreign_keys;
  origin.is_counted = report_offset_ != nullptr;
  if (cascades_ != nullptr) {
    cascades_->follow_rows(
        {*mapped->decoder, rows, origin, listener_, report_offset_, drops_rows_});
  }
  if (!mapped->is_captured) {
    return;
  }
  listener_.rows({mapped->decoder, event.body, static_cast<uint8_t>(event.type)}, origin);
  unreported_bytes_ += event.body.size();
  if (report_offset_ && unreported_bytes_ >= kBytesPerReport) {
    unreported_bytes_ = 0;
    report_offset_();
  }
}

void TransactionDecoder::record_definition(const SchemaChange& change, const Position& at) {
  listener_.change_schema(context_.history.filter({change}), {}, at);
}

void TransactionDecoder::publish_statement(const Event& event, const Position& before,
                                           const Position& after) {
  LoggedStatement parsed = LoggedStatement::parse(context_, *transaction_, event);
  if (const auto id = temporaries_.follow(parsed, transaction_->start(), after.in_log)) {
    const bool is_truncate = std::holds_alternative<ddl::TruncateTable>(parsed.statement.body);
    const UserMessage if_real =
        is_truncate ? UserMessage(
                          "If you cannot tell, or it emptied the real table, skip it too, "
                          "empty your copy of the table, and refill that with binwake "
                          "snapshot --table {}",
                          id->to_string())
                    : UserMessage("If it changed the real table, take a new snapshot with {}",
                                  setting::kNewSnapshot);
    skip_or_stop(
        BadEvent::Kind::kMissingRows, event.offset,
        Error(Fault{"maybe_temporary_table", id->to_string()},
              "the {} of table {} looks like one of a temporary table with that name, and the "
              "binlog no longer holds the start of its session. Skip it if session {} had such a "
              "temporary table. {}",
              is_truncate ? "TRUNCATE" : "ALTER", id->to_string(), parsed.query.thread, if_real));
    return;
  }
  const binlog::QueryEvent& query = parsed.query;
  const ddl::StatementContext& session = parsed.session;
  const ddl::Statement& statement = parsed.statement;
  if (cascades_ != nullptr) {
    cascades_->prepare_for(statement, transaction_->start());
  }
  const StatementSession logged{
      session.database,
      (int64_t{event.epoch_seconds} * kMicrosPerSecond) + query.start_micros,
      query.sql_mode,
      query.time_zone,
      session.dialect.explicit_timestamp_defaults,
      query.auto_increment_step,
      query.auto_increment_offset};
  Origin origin = origin_at(event.offset, event.epoch_seconds);
  origin.session = &logged;
  if (const auto* rows = std::get_if<ddl::RowStatement>(&statement.body)) {
    publish_row_statement(*rows, statement.text, origin);
  } else if (const auto* unread = std::get_if<ddl::UnparsedStatement>(&statement.body);
             unread != nullptr && unread->adds_rows) {
    check_row_statement({unread->tables}, event.offset);
  } else if (const auto* truncate = std::get_if<ddl::TruncateTable>(&statement.body)) {
    publish_truncate(truncate->id, origin);
  }
  warn_of_cascades(context_, statement);
  std::vector<UnloggedChange> unlogged =
      find_unlogged_changes(context_, statement, session, catalog_);
  follow_lineage(statement, session);

  decoders_.prepare_for(statement, before);
  const auto* alter = std::get_if<ddl::AlterTable>(&statement.body);
  const TablePtr altered = alter != nullptr ? catalog_.find(alter->id) : nullptr;
  ddl::Catalog::Outcome outcome = catalog_.apply(statement, session);
  warn_of_new_keys(context_, altered, altered ? catalog_.find(altered->id) : nullptr);
  for (const TableId& id : outcome.lost_tables) {
    if (context_.options.selection.has_table(id)) {
      context_.log.warn(
          "cannot follow the DDL on table {} at {}:{}: {}. Its next rows need their definition "
          "from the binlog's metadata or from the server",
          id.to_string(), origin.file, origin.offset, outcome.reason);
      if (context_.options.skips_unread_ddl) {
        skip_or_stop(
            BadEvent::Kind::kUnreadDdl, origin.offset,
            Error(Fault{"unread_ddl", id.to_string()}, "the DDL on table {} cannot be followed: {}",
                  id.to_string(), outcome.reason));
      }
    }
  }
  decoders_.forget(outcome.changes);
  publish_unlogged(std::move(unlogged), origin);
  listener_.change_schema(context_.history.filter(std::move(outcome.changes)), origin, after);
  if (cascades_ != nullptr) {
    cascades_->follow_statement(statement);
  }
  scheduler_.on_statement(statement);
}

void TransactionDecoder::follow_lineage(const ddl::Statement& statement,
                                        const ddl::StatementContext& session) {
  const Selection& selection = context_.options.selection;
  if (selection.lineage) {
    listener_.drain();
    ddl::follow_links(ddl::links_of(statement, session), *selection.lineage);
    guess_selected_copies(selection, catalog_.tables(), statement);
  }
}

void TransactionDecoder::publish_truncate(const TableId& id, const Origin& origin) {
  if (context_.options.selection.has_table(id)) {
    const TablePtr table = catalog_.find(id);
    listener_.truncate(table ? table : std::make_shared<const Table>(Table{.id = id}), origin);
  }
}

void TransactionDecoder::publish_row_statement(const ddl::RowStatement& rows,
                                               const std::string& text, const Origin& origin) {
  using enum MemoryTables::Delete;
  const MemoryTables::Delete meaning = drops_rows_ ? kOther : memory_tables_.classify(rows, text);
  if (meaning == kTruncate) {
    publish_truncate(rows.tables[0], origin);
  } else if (meaning == kOther) {
    check_row_statement(rows, origin.offset);
  }
}

void TransactionDecoder::check_row_statement(const ddl::RowStatement& statement, uint64_t offset) {
  const auto captured = std::ranges::find_if(statement.tables, [&](const TableId& id) {
    return context_.options.selection.has_table(id);
  });
  if (drops_rows_) {
    return;
  }
  if (statement.tables.empty() || captured != statement.tables.end()) {
    const std::string table = statement.tables.empty() ? "" : captured->to_string();
    report_missing_rows(
        Error(Fault{"statement_without_rows", table},
              "a change to {} was logged as a statement, without its rows. The session that "
              "made it needs binlog_format=ROW",
              table.empty() ? "some table" : "table " + table),
        offset);
  } else if (!is_system_database(statement.tables[0].database)) {
    context_.log.warn_once(
        "a change to {} was logged as a statement. It is not captured, but if it is a view of a "
        "captured table, or has a trigger that changes one, those changes give no events",
        statement.tables[0].to_string());
  }
}

void TransactionDecoder::publish_unlogged(std::vector<UnloggedChange> changes,
                                          const Origin& origin) {
  for (UnloggedChange& change : changes) {
    if (!context_.options.selection.has_table(change.table->id)) {
      continue;
    }
    if (TablePtr known = catalog_.find(change.table->id)) {
      change.table = std::move(known);
    }
    listener_.change_rows(change, origin);
  }
}

void TransactionDecoder::report_missing_rows(const Error& cause, uint64_t offset) {
  // A snapshot over a replica would keep the rows that the event has deleted.
  skip_or_stop(BadEvent::Kind::kMissingRows, offset,
               context_.log.front_end() == FrontEnd::kApply
                   ? cause
                   : Error(cause.fault(), "{}. Take a new snapshot with {}", cause.message(),
                           setting::kNewSnapshot));
}

void TransactionDecoder::skip_or_stop(BadEvent::Kind kind, uint64_t offset, const Error& cause) {
  listener_.skip_or_stop({kind, FilePosition{transaction_->file, offset}.to_string(), cause});
}

}  // namespace binwake::stream
