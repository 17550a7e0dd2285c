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

  const Topic& of_table(const TableId& id);
  // The context headers of each record.
  [[nodiscard]] const std::vector<Header>& headers() const { return headers_; }

 private:
  struct TableTopic {
    Topic topic;
    TableId first_table;
  };

  const FormatOptions& options_;
  std::vector<Header> headers_;
  std::map<std::string, TableTopic> tables_;
};

}  // namespace binwake::debezium
