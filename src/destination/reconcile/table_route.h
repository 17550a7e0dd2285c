#pragma once

#include <set>
#include <string>

#include "encode/plan/transform_chain.h"
#include "model/format_options.h"
#include "model/table.h"

namespace binwake::reconcile {

// Where a table's records go, and how to tell them from others there.
struct TableRoute {
  enum class Kind : uint8_t { kFixed, kByRow, kOutbox };

  TableId table;
  std::string topic_prefix;
  Kind kind = Kind::kFixed;
  // Empty unless the kind is kFixed. More than one only under a predicate on the records.
  std::set<std::string> topics;
  // A transform has renamed the topic, so other connectors may write there too.
  bool is_rerouted = false;
  // Another captured table goes to one of the topics.
  bool is_shared = false;
  // The field that a router adds to this table's keys. Its name is empty if there is none.
  Header key_tag;
  // Another captured table has the same tag there.
  bool is_tag_shared = false;
  bool is_unwrapped = false;
  // See Transform::added_fields.
  std::map<std::string, std::string> added_fields;
};

// `chain` is null for plain records. `captured` has the connector's tables.
TableRoute route_of(const TableId& table, const std::set<TableId>& captured,
                    const FormatOptions& format, const plan::TransformChain* chain);

}  // namespace binwake::reconcile
