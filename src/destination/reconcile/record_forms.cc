#include "destination/reconcile/record_forms.h"

#include "encode/debezium/row_encoder.h"

namespace binwake::reconcile {
namespace {

struct Probed {
  bool has_key = false;
  bool has_value = false;
  std::set<std::string> key_fields;
};

// Absent if the transforms drop the record, or fail at it.
std::optional<Probed> probe(const debezium::TablePlan& table, const FormatOptions& format,
                            const plan::TransformChain& chain, debezium::RowEvent event) {
  const Origin origin;
  event.origin = &origin;
  event.transaction_json = "null";
  plan::Arena arena;
  Buffer scratch;
  plan::EvalContext context{.row = &event, .arena = arena, .scratch = scratch};
  Log silent;
  silent.set_level(Log::Level::kOff);
  plan::RecordTemplate record(context, silent);
  record.topic = table.topic.name;
  try {
    plan::fill_row_template(record, table, event, format);
    for (const Header& header : table.topic.headers) {
      record.headers.push_back(plan::Node::text(header.name, header.value));
    }
    chain.apply(record);
    if (record.is_dropped) {
      return std::nullopt;
    }
    Probed probed{record.key.has_value(), !record.is_null(record.value)};
    if (record.key) {
      for (const plan::ConnectSchema& field : record.key->full_schema().parts) {
        probed.key_fields.insert(field.field);
      }
    }
    return probed;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

RecordForms forms_of(const debezium::TablePlan& plan, const FormatOptions& format,
                     const plan::TransformChain* chain) {
  using enum Operation;
  const plan::TransformChain none;
  const std::vector<Value> nulls(plan.table->columns.size() + 1);
  // A table whose definition is not known may have had a key.
  const bool has_key = !plan.key.empty() || plan.table->columns.empty();
  const auto record_of = [&](const RowChange& change, bool is_tombstone) {
    return debezium::is_published(format, change.operation)
               ? probe(plan, format, chain != nullptr ? *chain : none,
                       {change, is_tombstone, has_key && change.operation != kTruncate})
               : std::nullopt;
  };
  const Probed row = record_of({kRead, {}, nulls}, false).value_or(Probed{has_key});
  const std::optional<Probed> deletion = record_of({kDelete, nulls}, false);
  const std::optional<Probed> tombstone =
      format.tombstones ? record_of({kDelete, nulls}, true) : std::nullopt;
  return {.has_key = row.has_key,
          .has_truncate = record_of({kTruncate}, false).value_or(Probed()).has_value,
          .has_delete_value = deletion && deletion->has_value,
          .has_tombstone = (deletion && !deletion->has_value) || tombstone,
          .key_fields = row.key_fields};
}

}  // namespace binwake::reconcile
