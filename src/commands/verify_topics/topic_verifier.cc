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
        expected_(spec_, encoding_, connector.state(), log, stop),
        fetcher_(options.consumer, log, stop),
        database_(RowMatcher::open_database()) {}

  Summary run(Listener& listener) {
    choose_tables();
    ComparedTables open;
    for (ComparedTable& table : tables_) {
      open.push_back(&table);
    }
    drop_failed(open);
    for (int round = 1; round <= kRoundsMax && !open.empty(); ++round) {
      run_round(open);
      std::erase_if(open, [](ComparedTable* table) {
        return !table->failure.empty() || !table->lag.empty() || !table->rows.has_unconfirmed();
      });
    }
    Summary summary;
    for (ComparedTable& table : tables_) {
      TableOutcome outcome = report_rows(table, spec_, expected_, listener);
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
        add_table(connection,
                  reconcile::route_of(id, captured, spec_.format, encoding_.chain.get()));
      }
    }
    const std::string advice =
        fmt::format("Check the names and the connector's filters, and that user {} has SELECT",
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

  void add_table(mysql::Connection& connection, reconcile::TableRoute route) {
    Table definition{.id = route.table};
    std::string failure = obstacle_to_replay(route, spec_.format);
    if (!failure.empty()) {
      failure = "not comparable: " + failure + ". Name the other tables with --table";
    } else {
      failure = read_definition(connection, definition);
    }
    const Selection& selection = spec_.source.selection;
    const std::vector<size_t> key = selection.key_columns_of(definition);
    const bool has_nullable_key =
        std::ranges::any_of(key, [&](size_t index) { return definition.columns[index].nullable; });
    const bool has_transforms = !spec_.encoding.transforms.empty();
    tables_.push_back({.definition = std::move(definition),
                       .route = std::move(route),
                       .rows = {database_, std::ssize(tables_), key.empty() || has_nullable_key},
                       .is_keyless = key.empty() && !has_transforms,
                       .has_custom_key = has_transforms || !selection.key_columns.empty(),
                       .failure = std::move(failure)});
  }

  // Returns why it could not.
  std::string read_definition(mysql::Connection& connection, Table& table) {
    try {
      const auto statement = stream::read_create_table(source_.context(), connection, table.id);
      if (!statement) {
        return "it has left the source meanwhile";
      }
      table = stream::parse_create_table(source_.context(), table.id, *statement);
      return "";
    } catch (const TransientError&) {
      throw;
    } catch (const Error& error) {
      return error.what();
    }
  }

  void run_round(ComparedTables tables) {
    const Position start = monitor_.read_end_of_log();
    // The column rules need the history to have the DDL so far.
    monitor_.await_connector(options_.wait, [&] {
      progress_.show("waiting for the connector");
      return monitor_.has_passed(start);
    });
    const Millis wait = monitor_.has_passed(start) ? options_.wait : Millis(0);
    expected_.copy_history();
    for (ComparedTable* table : tables) {
      table->rows.forget_expected();
    }
    read_topics(tables);
    const bool is_source_current = monitor_.await_source(options_.wait);
    drop_failed(tables);
    read_tables(tables);
    const Position end = monitor_.read_end_of_log();
    match_rows(tables);
    monitor_.await_connector(wait, [&] { return follow_topics(tables, end); });
    // A replica's log may stand still while the connector's server goes on.
    const bool is_quiet = start.in_log == monitor_.read_end_of_log().in_log;
    for (ComparedTable* table : tables) {
      table->lag = is_source_current ? monitor_.lag_of(table->id(), end)
                                     : "the source is behind the connector's server. Give that "
                                       "server as SOURCE_URL, or a longer --wait";
      if (table->lag.empty()) {
        table->rows.confirm(is_quiet && !monitor_.reads_other_server());
      }
    }
  }

  void match_rows(ComparedTables& tables) {
    for (ComparedTable* table : tables) {
      if (table->has_custom_key && table->rows.has_key_that_was_read_twice()) {
        table->failure =
            "not comparable: several of its rows have the same key in the records, so a replay "
            "keeps only one of them. Give the records a unique key";
      }
      table->rows.match();
    }
    drop_failed(tables);
  }

  // Leaves the tables that still have suspects. Returns whether their topics have caught up.
  bool follow_topics(ComparedTables& tables, const Position& end) {
    const auto is_cleared = [](ComparedTable* table) { return !table->rows.has_suspects(); };
    std::erase_if(tables, is_cleared);
    read_topics(tables);
    std::erase_if(tables, is_cleared);
    progress_.show("waiting for the connector");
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

  // After a failure, each half is read on its own, so that only the tables at fault fail.
  void read_tables(const ComparedTables& tables) {
    if (tables.empty()) {
      return;
    }
    try {
      RecordDispatcher dispatcher(parser_, spec_.format, tables);
      uint64_t rows = 0;
      expected_.read(tables, [&](const RecordBatch& batch, const Record& record) {
        constexpr uint64_t kRowsPerUpdate = 1000;
        dispatcher.expect(batch, record);
        if (++rows % kRowsPerUpdate == 0) {
          progress_.show(counted(rows, "row") + " read from the tables");
        }
      });
    } catch (const DeliveryError&) {
      throw;
    } catch (const TransientError&) {
      throw;
    } catch (const Error& error) {
      if (tables.size() == 1) {
        tables[0]->failure = error.what();
        return;
      }
      for (ComparedTable* table : tables) {
        table->rows.forget_expected();
      }
      const auto middle = tables.begin() + (std::ssize(tables) / 2);
      read_tables({tables.begin(), middle});
      read_tables({middle, tables.end()});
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
  ExpectedRecords expected_;
  kafka::Fetcher fetcher_;
  kafka::TopicOffsets read_ends_;
  state::Sqlite database_;
  std::deque<ComparedTable> tables_;
};

}  // namespace

Summary compare_topics(const TopicOptions& options, const operations::StoredConnector& connector,
                       Listener& listener, Log& log, const std::stop_token& stop) {
  return TopicVerifier(options, connector, log, stop).run(listener);
}

}  // namespace binwake::verify
