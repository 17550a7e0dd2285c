#pragma once

#include <map>
#include <string>

#include "model/format_options.h"
#include "model/record.h"
#include "model/table.h"

namespace binwake::debezium {

std::string topic_name_of(const FormatOptions& options, const TableId& id);

// For two tables with the same topic name. Throws Blocked unless the config lets them share it.
void require_sharing(const FormatOptions& options, const TableId& one, const TableId& other);

// One connector's topics.
class Topics {
 public:
  Topics(const FormatOptions& options, const std::string& run_id);

  const Topic& of_table(const TableId& id);
  [[nodiscard]] const Topic& schema_changes() const { return schema_changes_; }
  [[nodiscard]] const Topic& heartbeats() const { return heartbeats_; }
  [[nodiscard]] const Topic& transactions() const { return transactions_; }
  [[nodiscard]] const Topic& notifications() const { return notifications_; }

 private:
  struct TableTopic {
    Topic topic;
    TableId first_table;
  };

  const FormatOptions& options_;
  Topic schema_changes_;
  Topic heartbeats_;
  Topic transactions_;
  Topic notifications_;
  std::map<std::string, TableTopic> tables_;
};

}  // namespace binwake::debezium
