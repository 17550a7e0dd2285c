#pragma once

#include "destination/reconcile/key_store.h"
#include "net/kafka/topic_scan.h"

namespace binwake::reconcile {

// Finder of the keys that a table's topics have and the table lacks. It reads the topics, is shown
// each key that is still in use, and reads the topics again for the last records of the rest. A
// key is stale only if that record is the table's own. Each step is short.
class StaleKeys {
 public:
  // All three have to outlive the finder.
  struct Tools {
    kafka::Fetcher& fetcher;
    RecordParser& parser;
    KeyStore& store;
  };
  struct Options {
    // A key whose last record is not newer than this is kept.
    std::optional<int64_t> kept_until_epoch_millis;
    // Whether `compare` looks at the rows' values.
    bool compares_values = false;
    // Someone else may write to the topics meanwhile, so their new records are read too.
    bool has_other_writers = false;
  };
  // The rows in the topics whose keys have not been seen.
  struct Counts {
    uint64_t stale = 0;
    uint64_t kept = 0;
    // The table's rows that have no key.
    uint64_t keyless = 0;
    uint64_t of_others = 0;
    uint64_t of_unknown_owner = 0;
  };
  enum class Match : uint8_t { kSame, kChanged, kLacking };
  using HeaderReader = RecordParser::HeaderReader;
  using Visitor = std::function<void(const std::string& topic, const kafka::Message& last)>;

  StaleKeys(Tools tools, TableRoute route, std::vector<kafka::TopicExtent> topics, Options options);

  [[nodiscard]] const TableRoute& route() const { return route_; }

  // Call it until it returns true.
  bool load();
  // For a record that is published, or that stands for a row of the table.
  void see(std::string_view key, RecordParser::Bytes value, const HeaderReader& headers);
  // Compares a row's record with the key's last record, on the fields that both have.
  Match compare(std::string_view key, RecordParser::Bytes value, const HeaderReader& headers);
  // The topics lack the row of this key, and will not get it. It may be there under an earlier kind
  // of key, so only keys of this one's shape can be stale.
  void restrict_to_shape_of(std::string_view key, const HeaderReader& headers);
  // Replaces that option.
  void keep_until(std::optional<int64_t> epoch_millis) {
    options_.kept_until_epoch_millis = epoch_millis;
  }

  Counts count();
  // Visits the last records of the stale keys. Call it until it returns true.
  bool visit_stale(const Visitor& visit);

 private:
  enum class Phase : uint8_t { kLoading, kLoaded, kCatchingUp, kVisiting };

  void add(const kafka::TopicScan::Item& record);
  std::string field_hashes_of(std::string_view key, const ParsedValue& value,
                              const HeaderReader& headers);
  std::string field_hashes_of(std::string_view key, RecordParser::Bytes value,
                              const HeaderReader& headers);
  [[nodiscard]] bool is_stale(const KeyStore::Entry& entry) const;
  bool is_last_of_stale_key(const kafka::TopicScan::Item& record);
  void start_catching_up();
  void start_visiting();

  Tools tools_;
  TableRoute route_;
  std::vector<kafka::TopicExtent> topics_;
  Options options_;
  int64_t scope_;
  Phase phase_ = Phase::kLoading;
  std::optional<kafka::TopicScan> scan_;
  Counts keyless_;
  std::optional<int64_t> shape_;
};

}  // namespace binwake::reconcile
