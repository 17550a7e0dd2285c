#pragma once

#include <set>

#include "encode/debezium/deletion.h"
#include "model/pipeline_spec.h"

namespace binwake::reconcile {

// Which fields of a table's earlier records must not be published again. A scalar key is a field
// with an empty name.
struct HiddenFields {
  debezium::FieldTest in_row;
  debezium::FieldTest in_key;
};

// Adds the case-folded fields that a column may have been, in any name mode and before a rename.
void add_field_names(std::set<std::string>& fields, const ColumnId& column,
                     const Selection& selection);

// Under any rule, a row's field counts as hidden unless it is one of today's visible columns.
// `key_fields` are those of today's keys. The spec has to outlive the result.
HiddenFields hidden_fields_of(const Table& table, const std::set<std::string>& key_fields,
                              const PipelineSpec& spec);

}  // namespace binwake::reconcile
