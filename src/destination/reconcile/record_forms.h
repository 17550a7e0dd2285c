#pragma once

#include "encode/debezium/table_plan.h"
#include "encode/plan/transform_chain.h"

namespace binwake::reconcile {

// What the settings and the transforms make of a table's records.
struct RecordForms {
  bool has_key = true;
  // A truncate event reaches the topic.
  bool has_truncate = false;
  // A delete gives a record with a value: the event, or the row with a mark.
  bool has_delete_value = false;
  // A delete gives a tombstone.
  bool has_tombstone = false;
  // The fields of today's keys.
  std::set<std::string> key_fields;

  [[nodiscard]] bool has_deletes() const { return has_delete_value || has_tombstone; }
};

// Tries the transforms on a row of NULLs. It calls no converter. `chain` is null for plain records.
RecordForms forms_of(const debezium::TablePlan& plan, const FormatOptions& format,
                     const plan::TransformChain* chain);

}  // namespace binwake::reconcile
