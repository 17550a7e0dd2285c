#pragma once

#include "destination/reconcile/delete_writer.h"
#include "destination/reconcile/key_spellings.h"
#include "destination/reconcile/publisher.h"
#include "destination/reconcile/stale_keys.h"
#include "destination/reconcile/topic_access.h"

namespace binwake::reconcile {

// A table, and how its records are published.
struct PublishedTable {
  TablePtr table;
  TableRoute route;
  RecordForms forms;
  // See KeySpellings::may_differ_by_settings.
  bool may_have_other_keys = false;

  [[nodiscard]] bool takes_deletes() const {
    return route.kind == TableRoute::Kind::kFixed && forms.has_deletes();
  }
};

// A read of one table's topics, with what it needs to delete their stale keys.
struct Sweep {
  // Declared first, since the rest uses them.
  std::shared_ptr<kafka::Fetcher> fetcher;
  KeyStore store;
  std::optional<StaleKeys> keys;
  std::optional<DeleteWriter> writer;
  uint64_t deleted = 0;
};

// A connector's view of its tables' topics, on the pipeline's thread. It connects to Kafka only
// when it is asked to read. Reads throw kafka::ReadRefused.
class TableTopics {
 public:
  // `chain` is null for plain records. Everything given has to outlive this object, which has to
  // outlive the sink.
  TableTopics(const PipelineSpec& spec, const plan::TransformChain* chain, Publisher& publisher,
              const Clock& clock, Log& log, std::stop_token stop);

  // Null for a sink that cannot be read back.
  void set_access(std::shared_ptr<const TopicAccess> access) { access_ = std::move(access); }
  [[nodiscard]] bool are_readable() const { return access_ != nullptr; }
  // A definition that the table has, or has had.
  void add_table(const Table& table);
  void restore(const ColumnNote& note) { spellings_.restore(note); }
  // Closes the connections to Kafka if they have not been used for a while.
  void close_if_idle();

  PublishedTable describe(const TablePtr& table);
  // Whether a row may be in the topics under another spelling of its key.
  [[nodiscard]] bool may_have_other_keys(const PublishedTable& table) const {
    return table.may_have_other_keys || spellings_.differ_by_ddl(table.route.table);
  }
  // Whether the sink drops the table's records.
  [[nodiscard]] bool is_left_out(const PublishedTable& table) const;
  std::vector<kafka::TopicExtent> extents_of(const PublishedTable& table);
  // Whether one truncate event can stand for all rows, unless other connectors write there.
  bool takes_truncate(const PublishedTable& table, const std::vector<kafka::TopicExtent>& extents);

  // `cause` is the value of kDerivedHeader.
  std::unique_ptr<Sweep> start_sweep(const PublishedTable& table,
                                     std::vector<kafka::TopicExtent> extents,
                                     StaleKeys::Options options, std::string_view cause);
  // Publishes some of the deletes. Returns whether it is done.
  bool delete_some(Sweep& sweep, const Origin& origin);

 private:
  const std::shared_ptr<kafka::Fetcher>& fetcher();
  bool will_take_truncate(const std::string& missing_topic, kafka::TopicKeys keys);

  const PipelineSpec& spec_;
  const plan::TransformChain* chain_;
  Publisher& publisher_;
  const Clock& clock_;
  Log& log_;
  std::stop_token stop_;
  std::shared_ptr<const TopicAccess> access_;
  std::set<TableId> tables_;
  KeySpellings spellings_;
  std::optional<RecordParser> parser_;
  std::shared_ptr<kafka::Fetcher> fetcher_;
  Instant last_use_;
  // One for each name, since a sink knows a topic by its address.
  std::map<std::string, Topic> topics_;
};

}  // namespace binwake::reconcile
