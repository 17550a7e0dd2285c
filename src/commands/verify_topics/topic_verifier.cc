#include "commands/verify_topics/topic_verifier.h"

#include <algorithm>
#include <deque>

#include "base/text.h"
#include "commands/verify/progress.h"
#include "commands/verify_topics/connector_monitor.h"
#include "commands/verify_topics/record_dispatcher.h"
#include "commands/verify_topics/table_report.h"
#include "model/setting_ids.h"
#include "net/mysql/connection.h"
#include "source/stream/definitions.h"

namespace binwake::verify {
namespace {

constexpr int kRoundsMax = 4;

pipeline::Encoding read_only_encoding(const PipelineSpec& connector) {
  pipeline::Encoding encoding = pipeline::build_encoding(connector);
  for (const auto& registry : {encoding.key_registry, encoding.value_registry}) {
    if (registry) {
      registry->stop_writing();
    }
  }
  return encoding;
}

// Empty if a replay of the table's records can give its rows.
std::string obstacle_to_replay(const reconcile::TableRoute& route, const FormatOptions& format) {
  if (route.kind == reconcile::TableRoute::Kind::kOutbox) {
    return "it is an outbox, whose records are events and not rows";
  }
  if (route.kind == reconcile::TableRoute::Kind::kByRow) {
    return "the names of its topics depend on its rows";
  }
  // Connect only.
  if (format.skipped_operations.find_first_of("cu") != std::string::npos) {
    return fmt::format("{} leaves out inserts or updates", setting::kSkippedOperations.connect);
  }
  return "";
}

// Each round reads the topics to their ends, then the tables, and then the topics until the
// connector has caught up with that read. A topic thus passes through every state that was read.
class TopicVerifier {
 public:
  TopicVerifier(const TopicOptions& options, const operations::StoredConnector& connector, Log& log,
                const std::stop_token& stop)
      : options_(options),
        spec_(options.connector),
        log_(log),
        source_(spec_.source, log, stop),
        monitor_(connector, source_.context()),
        encoding_(read_only_encoding(spec_)),
        parser_({encoding_.key_registry, encoding_.value_registry}, log, stop),
        fetcher_(options.consumer, log, stop) {}

  Summary run(Listener& listener) {
    choose_tables();
    ComparedTables open;
    for (ComparedTable& table : tables_) {
      open.push_back(&table);
    }
    drop_failed(open);
    for (int round = 1; round == 1 || (round <= kRoundsMax && !open.empty()); ++round) {
      run_round(open);
      std::erase_if(open, [](ComparedTable* table) {
        return !table->failure.empty() || !table->lag.empty() || !table->rows.has_unconfirmed();
      });
    }
    Summary summary;
    for (ComparedTable& table : tables_) {
      TableOutcome outcome = report_rows(table, spec_, *expected_, listener, log_);
      outcome.topics->is_connector_stopped = monitor_.is_stopped();
      summary.add(outcome);
      listener.on_table(outcome);
    }
    listener.on_end(summary);
    return summary;
  }

 private:
  static void drop_failed(ComparedTables& tables) {
    std::erase_if(tables, [](const ComparedTable* table) { return !table->failure.empty(); });
  }

  // Throws for a name that matches no table, so that a typo cannot give a clean result.
  void choose_tables() {
    mysql::Connection connection = source_.context().connect();
    const std::vector<TableId> all = stream::list_captured_tables(source_.context(), connection);
    const std::set<TableId> captured(all.begin(), all.end());
    // A snapshot leaves out old signals, unless the filters ask for them.
    Selection filters = spec_.source.selection;
    filters.signal_tables.clear();
    for (const TableId& id : all) {
      if (filters.has_table(id) && options_.tables.has_table(id)) {
        add_table(reconcile::route_of(id, captured, spec_.format, encoding_.chain.get()));
      }
    }
    const std::string advice =
        fmt::format("Check the names and the table filters, and that user {} has SELECT",
                    spec_.source.endpoint.user);
    for (size_t i = 0; i < options_.table_names.size(); ++i) {
      if (std::ranges::none_of(tables_, [&](const ComparedTable& table) {
            return options_.tables.tables.include.at(i).matches(table.id().to_string());
          })) {
        throw UsageError("the source has no captured table {}. {}", options_.table_names[i],
                         advice);
      }
    }
    if (tables_.empty()) {
      throw UsageError("the source has no captured table to compare{}. {}",
                       options_.tables.databases.include.empty() ? "" : " in the URL's database",
                       advice);
    }
  }

  void add_table(reconcile::TableRoute route) {
    const std::string obstacle = obstacle_to_replay(route, spec_.format);
    ComparedTable& table = tables_.emplace_back(
        ComparedTable{.route = std::move(route), .rows = {database_, std::ssize(tables_)}});
    if (!obstacle.empty()) {
      table.failure = "not comparable: " + obstacle + ". Name the other tables with --table";
    }
  }

  void run_round(ComparedTables tables) {
    const Position start = monitor_.read_end_of_log();
    // The definitions and the column rules need the history to have the DDL so far.
    monitor_.await_connector(options_.wait, [&] {
      progress_.show(log_.text("waiting for the {}", setting::kConnector));
      return monitor_.has_passed(start);
    });
    std::string lag = monitor_.has_passed(start) ? "" : monitor_.lag_of({}, start);
    expected_.emplace(spec_, encoding_, *monitor_.copy_history(), monitor_.offset(), log_,
                      source_.context().stop);
    on_source(tables, std::bind_front(&TopicVerifier::read_definition, this));
    read_topics(tables);
    if (!monitor_.await_source(options_.wait)) {
      lag =
          "the source is behind the server that the topics come from. Give that server as "
          "SOURCE_URL, or a longer --wait";
    }
    drop_failed(tables);
    on_source(tables, std::bind_front(&TopicVerifier::read_rows, this));
    const Position end = monitor_.read_end_of_log();
    monitor_.await_connector(lag.empty() ? options_.wait : Millis(0),
                             [&] { return follow_topics(tables, end); });
    // A replica's log may stand still while the connector's server goes on.
    const bool is_quiet =
        start.in_log == monitor_.read_end_of_log().in_log && !monitor_.reads_other_server();
    for (ComparedTable* table : tables) {
      table->lag = lag.empty() ? monitor_.lag_of(table->id(), end) : lag;
      if (table->lag.empty()) {
        table->rows.confirm(is_quiet);
      }
    }
  }

  // A table for which the work fails leaves the list.
  void on_source(ComparedTables& tables,
                 const std::function<void(snapshot::ChunkReader&, ComparedTable&)>& work) {
    std::optional<snapshot::ChunkReader> reader;
    for (ComparedTable* table : tables) {
      if (!reader) {
        reader.emplace(expected_->context());
      }
      try {
        work(*reader, *table);
      } catch (const DeliveryError&) {
        throw;
      } catch (const TransientError&) {
        throw;
      } catch (const mysql::Refusal& refusal) {
        table->failure =
            fmt::format("{}. {}", refusal.what(),
                        refusal.is_denial() ? "Grant SELECT on the whole table"
                                            : "If the table was being altered, run verify again");
      } catch (const Error& error) {
        table->failure = log_.text("{}", error.message());
      }
      if (!table->failure.empty()) {
        reader.reset();
      }
    }
    drop_failed(tables);
  }

  void read_definition(snapshot::ChunkReader& reader, ComparedTable& table) {
    table.definition = expected_->read_definition(reader.connection(), table.id());
    const std::vector<size_t> key = expected_->selection().key_columns_of(*table.definition);
    table.is_keyless = key.empty() && spec_.encoding.transforms.empty();
    if (key.empty() || std::ranges::any_of(key, [&](size_t index) {
          return table.definition->columns[index].nullable;
        })) {
      table.rows.allow_keyless();
    }
    table.rows.forget_expected();
  }

  void read_rows(snapshot::ChunkReader& reader, ComparedTable& table) {
    constexpr uint64_t kRowsPerUpdate = 1000;
    RecordDispatcher dispatcher(parser_, spec_.format, {});
    uint64_t rows = 0;
    // The read of the topics may have taken long.
    table.definition = expected_->read_definition(reader.connection(), table.id());
    expected_->read_rows(reader, table.definition, [&](const RecordBatch& batch) {
      dispatcher.expect(table, batch);
      if (rows++ % kRowsPerUpdate == 0) {
        progress_.show(
            fmt::format("{} read from {}", counted(rows - 1, "row"), table.id().to_string()));
      }
    });
    if (table.rows.has_key_that_was_read_twice()) {
      throw Error(
          "not comparable: several of its rows have the same key in the records, so a replay "
          "keeps only one of them. Give the records a unique key");
    }
    table.rows.match();
  }

  // Leaves the tables that still have suspects. Returns whether their topics have caught up.
  bool follow_topics(ComparedTables& tables, const Position& end) {
    const auto is_cleared = [](ComparedTable* table) { return !table->rows.has_suspects(); };
    std::erase_if(tables, is_cleared);
    read_topics(tables);
    std::erase_if(tables, is_cleared);
    progress_.show(log_.text("waiting for the {}", setting::kConnector));
    return std::ranges::all_of(tables, [&](const ComparedTable* table) {
      return monitor_.lag_of(table->id(), end).empty();
    });
  }

  // Goes on from the last read of each topic.
  void read_topics(const ComparedTables& tables) {
    if (tables.empty()) {
      return;
    }
    RecordDispatcher dispatcher(parser_, spec_.format, tables);
    std::vector<kafka::TopicExtent> topics = kafka::describe_topics(fetcher_, dispatcher.topics());
    std::set<std::string> trimmed;
    for (kafka::TopicExtent& topic : topics) {
      const std::vector<int64_t> read = std::exchange(read_ends_[topic.name], topic.ends);
      for (size_t i = 0; i < std::min(read.size(), topic.partitions()); ++i) {
        topic.starts[i] = std::max(topic.starts[i], read[i]);
      }
      if (topic.is_trimmed) {
        trimmed.insert(topic.name);
      }
    }
    for (ComparedTable* table : tables) {
      table->is_trimmed = std::ranges::any_of(
          table->route.topics, [&](const std::string& name) { return trimmed.contains(name); });
    }
    uint64_t records = 0;
    const kafka::TopicScan::Visitor visit = [&](const kafka::TopicScan::Item& record) {
      dispatcher.publish(topics[record.topic].name, record);
      ++records;
    };
    for (kafka::TopicScan scan(fetcher_, topics); !scan.step(visit);) {
      source_.context().throw_if_stopped();
      progress_.show(counted(records, "record") + " read from the topics");
    }
  }

  const TopicOptions& options_;
  const PipelineSpec& spec_;
  Log& log_;
  Clock clock_;
  StatusLine progress_{clock_, log_};
  stream::StandaloneContext source_;
  ConnectorMonitor monitor_;
  pipeline::Encoding encoding_;
  reconcile::RecordParser parser_;
  // Of the latest round.
  std::optional<ExpectedRecords> expected_;
  kafka::Fetcher fetcher_;
  kafka::TopicOffsets read_ends_;
  RowMatcher::Database database_;
  std::deque<ComparedTable> tables_;
};

}  // namespace

Summary compare_topics(const TopicOptions& options, const operations::StoredConnector& connector,
                       Listener& listener, Log& log, const std::stop_token& stop) {
  return TopicVerifier(options, connector, log, stop).run(listener);
}

}  // namespace binwake::verify
