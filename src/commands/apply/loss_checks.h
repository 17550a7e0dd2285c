#pragma once

#include <functional>
#include <vector>

#include "base/log.h"
#include "commands/apply/event.h"
#include "commands/apply/topic_source.h"
#include "destination/replica/spec.h"
#include "model/format_options.h"

namespace binwake::apply {

// These throw if the connector's config omits whole operations or columns from its records.
void check_operations(const TopicSource& topic_source, const replica::Spec& spec, Log& log);
// The same for a record's writer: Debezium and binwake 0.1 skip TRUNCATE by default.
void check_producer(Producer producer, const TopicSource& topic_source, const replica::Spec& spec,
                    Log& log);
// `hashed` comes from the history, since the flags that apply is given may lack the pipeline's.
void check_masks(const Table& table, const TopicSource& topic_source,
                 const std::vector<Pattern>& hashed, const replica::Spec& spec);

// For a table whose rows on the target predate a new snapshot, which carries no deletes.
void report_new_snapshot(const TableId& id, const replica::Spec& spec, Log& log);

// Detects ambiguous values in records, such as a column's default that may have been NULL. There is
// one check for each table definition and producer, because Debezium loses more than binwake under
// the same config. Owned by one worker.
class AmbiguityCheck {
 public:
  // `noted` has the lossy forms that the history records for the records' time, or is null.
  AmbiguityCheck(const Table& table, const std::vector<bool>& is_taken, const FormatOptions& format,
                 Producer producer, const LossyForms* noted);

  // Reports each ambiguous value in `after` as a risk. Throws unless the spec accepts that risk.
  void run(Row after, Operation operation, const replica::Spec& spec, Log& log);

  struct Rule {
    size_t column = 0;
    replica::Risk risk = replica::Risk::kNullAsDefault;
    std::function<bool(const Value&, Operation)> matches;
    // Follows "a record has" in the message.
    std::string_view finding;
    std::string_view prevention;
  };

 private:
  const Table* table_;
  std::vector<Rule> rules_;
};

}  // namespace binwake::apply
