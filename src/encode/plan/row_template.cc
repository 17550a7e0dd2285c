#include <map>

#include "base/version.h"
#include "encode/debezium/source_block.h"
#include "encode/debezium/table_plan.h"
#include "encode/plan/record_template.h"

namespace binwake::plan {
namespace {

using debezium::RowEvent;
using RowOf = Row (*)(const RowEvent&);

// Whether the column can hold a number that its Connect type cannot.
bool may_be_oversized(const Column& column, const ConnectSchema& schema, const LossyForms& lossy) {
  return (column.type == ColumnType::kBigInt && column.is_unsigned && schema.type == "int64" &&
          !lossy.wrapped_unsigned) ||
         (column.is_boolean() && schema.type == "boolean" && !lossy.rounded_booleans);
}

Node column_node(const Table& table, const debezium::StructPlan& plan, size_t index, RowOf row_of,
                 Log& log) {
  const size_t place = plan.column_of(index);
  Node node{.schema = plan.field_schemas()[index]};
  node.get = [&plan, index, row_of](EvalContext& context) {
    return plan.datum_of(index, row_of(*context.row), context.arena, context.scratch);
  };
  node.write_json = [&plan, index, row_of](Buffer& out, EvalContext& context) {
    const size_t begin = out.size();
    plan.write_value(out, index, row_of(*context.row));
    const bool is_null = out.view(begin)[0] == 'n';
    out.truncate(is_null ? begin : out.size());
    return !is_null;
  };
  if (may_be_oversized(table.columns[place], node.schema, plan.lossy_forms())) {
    node.write_json = nullptr;  // only the converter knows whether a schema goes with it
  }
  node.on_hidden_null = [&table, &log, place, has_warned = false]() mutable {
    if (!std::exchange(has_warned, true)) {
      log.warn_once(
          "column {}.{}: NULL was published as the column's default, as the settings of a "
          "transform or a converter ask",
          table.id.to_string(), table.columns[place].name);
    }
  };
  return node;
}

Node struct_node(const ConnectSchema& schema, const Table& table, const debezium::StructPlan& plan,
                 RowOf row_of, Log& log) {
  Node node = Node::of_fields(schema, {});
  for (size_t i = 0; i < plan.field_schemas().size(); ++i) {
    node.fields.push_back(column_node(table, plan, i, row_of, log));
  }
  return node;
}

Datum text_or_null(std::string_view text) {
  return text.empty() ? Datum() : Datum::of_bytes(text);
}

template <auto Read>
Datum source_number(EvalContext& context) {
  return Datum::of_integer(static_cast<int64_t>(context.row->origin->*Read));
}

std::map<std::string, Getter> source_getters(Release release) {
  return {
      {"ts_ms",
       [release](EvalContext& context) {
         return Datum::of_integer(debezium::source_millis(*context.row->origin, release));
       }},
      {"snapshot",
       [release](EvalContext& context) {
         const SnapshotMark mark = context.row->change.mark;
         const std::string_view json = debezium::snapshot_mark_json(mark, release);
         return text_or_null(mark == SnapshotMark::kNone ? "" : json.substr(1, json.size() - 2));
       }},
      {"ts_us", source_number<&Origin::epoch_micros>},
      {"ts_ns",
       [](EvalContext& context) {
         const auto micros = static_cast<uint64_t>(context.row->origin->epoch_micros);
         return Datum::of_integer(static_cast<int64_t>(micros * 1000));
       }},
      {"server_id", source_number<&Origin::server_id>},
      {"gtid", [](EvalContext& context) { return text_or_null(context.row->origin->gtid); }},
      {"file", [](EvalContext& context) { return Datum::of_bytes(context.row->origin->file); }},
      {"pos", source_number<&Origin::offset>},
      {"row", [](EvalContext& context) { return Datum::of_integer(context.row->change.number); }},
      {"thread",
       [](EvalContext& context) {
         const auto& thread = context.row->origin->thread;
         return thread ? Datum::of_integer(*thread) : Datum();
       }},
      {"query",
       [](EvalContext& context) {
         const auto& query = context.row->origin->query;
         return query ? Datum::of_bytes(*query) : Datum();
       }},
  };
}

Node source_node(const ConnectSchema& schema, const TableId& id, const FormatOptions& options) {
  const std::map<std::string, std::string_view> constants = {
      {"version", version()},
      {"connector", options.connector},
      {"name", options.topic_prefix},
      {"db", id.database},
      {"table", id.name},
      {"sequence", ""},
  };
  const std::map<std::string, Getter> getters = source_getters(options.types.release);
  Node node = Node::of_fields(schema, {});
  for (const ConnectSchema& part : schema.parts) {
    const auto getter = getters.find(part.field);
    node.fields.push_back(getter == getters.end()
                              ? Node::constant(part, text_or_null(constants.at(part.field)))
                              : Node{.schema = part, .get = getter->second});
  }
  return node;
}

Node envelope_field(const ConnectSchema& schema, const debezium::TablePlan& plan,
                    const RowEvent& event, const FormatOptions& options, Log& log) {
  const std::string& name = schema.field;
  if (name == "before" || name == "after") {
    const RowOf before = [](const RowEvent& each) { return each.change.before; };
    const RowOf after = [](const RowEvent& each) { return each.change.after; };
    const RowOf row_of = name == "before" ? before : after;
    return row_of(event).empty() ? Node::constant(schema, {})
                                 : struct_node(schema, *plan.table, plan.row, row_of, log);
  }
  if (name == "source") {
    return source_node(schema, plan.table->id, options);
  }
  if (name == "op") {
    return Node::text(name, std::string(1, static_cast<char>(event.change.operation)));
  }
  if (name == "transaction") {
    const Getter get = [schema](EvalContext& context) {
      return datum_of_json(schema, context.row->transaction_json, context.arena);
    };
    return options.transaction_metadata ? Node{.schema = schema, .get = get}
                                        : Node::constant(schema, {});
  }
  const int64_t unit = name == "ts_ms" ? 1'000'000 : (name == "ts_us" ? 1000 : 1);
  return {.schema = schema, .get = [unit](EvalContext& context) {
            return Datum::of_integer(context.row->epoch_nanos / unit);
          }};
}

}  // namespace

void fill_row_template(RecordTemplate& record, const debezium::TablePlan& plan,
                       const RowEvent& event, const FormatOptions& options) {
  const auto key_of = [&](RowOf row_of) {
    return struct_node(plan.key_schema(options), *plan.table, plan.key, row_of, record.log());
  };
  if (event.has_key) {
    record.key = key_of([](const RowEvent& each) {
      return each.change.after.empty() ? each.change.before : each.change.after;
    });
  }
  if (!event.key_header.empty()) {
    const Node other = key_of([](const RowEvent& each) { return each.other_key; });
    record.headers.push_back(other.named(std::string(event.key_header)));
  }
  if (event.is_tombstone) {
    return;
  }
  const ConnectSchema schema = plan.envelope_schema(options);
  record.value = Node::of_fields(schema, {});
  for (const ConnectSchema& part : schema.parts) {
    record.value->fields.push_back(envelope_field(part, plan, event, options, record.log()));
  }
}

}  // namespace binwake::plan
