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

// The topics of one connector's tables.
class Topics {
 public:
  Topics(const FormatOptions& options, const std::string& run_id);

  // Gives the table its topic, unless another has it. An earlier run may have written there.
  void reserve_for(const TableId& id);
  // Throws Blocked if the topic is another table's, and the two may not share it.
  const Topic& of_table(const TableId& id);
  // The context headers of each record.
  [[nodiscard]] const std::vector<Header>& headers() const { return headers_; }

 private:
  const FormatOptions& options_;
  std::vector<Header> headers_;
  // Both by the topic's name.
  std::map<std::string, TableId> first_tables_;
  std::map<std::string, Topic> topics_;
};

}  // namespace binwake::debezium
