#include "state/stored_history.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/json_tree.h"
#include "state/ownership.h"
#include "state/recovery_notes.h"
#include "state/stored_state.h"

namespace binwake::state {
namespace {

// Debezium and earlier releases skip records that name another server.
constexpr const char* kColumnNoteSource = ":columns";
constexpr const char* kColumnNoteMember = "binwake_columns";
// Only a note of readable values has version 2, so that a release without them refuses it.
constexpr int kColumnNoteVersion = 2;

Json id_tree(const ColumnId& id) {
  return Json::array({id.table.database, id.table.name, id.name});
}

ColumnId read_column_id(const Json& tree) {
  return {{tree.at(0), tree.at(1)}, tree.at(2)};
}

// In the order of their enums.
constexpr auto kDecimalModeNames = std::to_array<std::string_view>({"precise", "double", "string"});
constexpr auto kBinaryModeNames =
    std::to_array<std::string_view>({"bytes", "base64", "base64-url-safe", "hex"});
constexpr auto kTimeModeNames =
    std::to_array<std::string_view>({"adaptive_time_microseconds", "connect", "microseconds",
                                     "nanoseconds", "isostring", "structured"});

constexpr auto kLossyFormNames = std::to_array<std::pair<bool LossyForms::*, std::string_view>>({
    {&LossyForms::null_as_default, "null_as_default"},
    {&LossyForms::null_as_default_in_key, "null_as_default_in_key"},
    {&LossyForms::wrapped_unsigned, "wrapped_unsigned"},
    {&LossyForms::moved_years, "moved_years"},
    {&LossyForms::rounded_booleans, "rounded_booleans"},
    {&LossyForms::epoch_dates, "epoch_dates"},
});

constexpr auto kCaptureOptionNames = std::to_array<std::string_view>(
    {"database", "table", "exclude-table", "mask", "hash", "skip-column", "unmask", "key"});

Json encodings_tree(const Encodings& encodings) {
  Json tree = {{"decimal", kDecimalModeNames.at(static_cast<size_t>(encodings.decimal))},
               {"binary", kBinaryModeNames.at(static_cast<size_t>(encodings.binary))},
               {"time", kTimeModeNames.at(static_cast<size_t>(encodings.time))},
               {"precise_bigint", encodings.precise_unsigned_bigint},
               {"integer_booleans", encodings.booleans_as_integers}};
  if (encodings.readable) {
    tree["readable"] = true;
  }
  return tree;
}

Encodings read_encodings(const Json& tree) {
  return {enum_named<DecimalMode>(kDecimalModeNames, tree.at("decimal"), "handling mode"),
          enum_named<BinaryMode>(kBinaryModeNames, tree.at("binary"), "handling mode"),
          enum_named<TimeMode>(kTimeModeNames, tree.at("time"), "handling mode"),
          tree.at("precise_bigint"),
          tree.at("integer_booleans"),
          tree.value("readable", false)};
}

struct NoteWriter {
  Json operator()(const FormsNote& note) const {
    Json lossy = Json::array();
    for (const auto& [flag, name] : kLossyFormNames) {
      if (note.lossy.*flag) {
        lossy.push_back(name);
      }
    }
    Json tree = {{"kind", "forms"},
                 {"lossy", std::move(lossy)},
                 {"hidden", note.hidden},
                 {"debezium_offset", note.debezium_offset},
                 {"encodings", note.encodings ? encodings_tree(*note.encodings) : Json()}};
    if (!note.republished.empty()) {
      tree["republished"] = note.republished;
    }
    return tree;
  }
  Json operator()(const RepublishedNote& note) const {
    return {{"kind", "republished"},
            {"table", Json::array({note.table.database, note.table.name})}};
  }
  Json operator()(const OptionalNote& note) const {
    return {{"kind", "optional"}, {"column", id_tree(note.column)}};
  }
  Json operator()(const LineageNote& note) const {
    Json links = Json::array();
    for (const Lineage::Link& link : note.links) {
      links.push_back(
          {{"from", id_tree(link.from)}, {"to", id_tree(link.to)}, {"rename", link.is_rename}});
    }
    return {{"kind", "lineage"}, {"links", std::move(links)}};
  }
  Json operator()(const RulesNote& note) const {
    return {{"kind", "rules"}, {"rules", note.rules}, {"matched", note.matched}};
  }
  Json operator()(const NewConnectorNote& /*note*/) const { return {{"kind", "new_connector"}}; }
  Json operator()(const KeptRowsNote& note) const {
    return {{"kind", "kept_rows"},
            {"table", note.table ? Json::array({note.table->database, note.table->name}) : Json()},
            {"ts_ms", note.epoch_millis}};
  }
  Json operator()(const CaptureNote& note) const {
    Json names = Json::array();
    for (const CaptureNote::Name& name : note.names) {
      names.push_back({{"option", kCaptureOptionNames.at(static_cast<size_t>(name.option))},
                       {"written", name.written},
                       {"expression", name.expression},
                       {"matched", name.has_matched}});
    }
    Json tables = Json::array();
    for (const TableId& id : note.job_tables) {
      tables.push_back(Json::array({id.database, id.name}));
    }
    return {{"kind", "capture"},
            {"names", std::move(names)},
            {"salt_nonce", note.salt_nonce},
            {"salt_check", note.salt_check},
            {"job_uid", note.job_uid},
            {"job_tables", std::move(tables)},
            {"avro", note.writes_avro}};
  }
};

CaptureNote read_capture_note(const Json& tree) {
  CaptureNote note{.salt_nonce = tree.at("salt_nonce"),
                   .salt_check = tree.at("salt_check"),
                   .job_uid = tree.at("job_uid"),
                   .writes_avro = tree.at("avro")};
  for (const Json& name : tree.at("names")) {
    note.names.push_back(
        {enum_named<CaptureNote::Name::Option>(kCaptureOptionNames, name.at("option"), "option"),
         name.at("written"), name.at("expression"), name.at("matched")});
  }
  for (const Json& table : tree.at("job_tables")) {
    note.job_tables.push_back(TableId{table.at(0), table.at(1)});
  }
  return note;
}

FormsNote read_forms_note(const Json& tree) {
  FormsNote note{.hidden = tree.at("hidden"),
                 .debezium_offset = tree.at("debezium_offset"),
                 .republished = tree.value("republished", std::vector<std::string>())};
  if (const Json& encodings = tree.at("encodings"); !encodings.is_null()) {
    note.encodings = read_encodings(encodings);
  }
  const std::vector<std::string> names = tree.at("lossy");
  for (const auto& [flag, name] : kLossyFormNames) {
    note.lossy.*flag = std::ranges::count(names, name) > 0;
  }
  return note;
}

ColumnNote read_note_body(const Json& tree) {
  if (const int version = tree.at("version"); version > kColumnNoteVersion) {
    throw Error("it has format version {}, and this binwake reads up to {}: run a newer one",
                version, kColumnNoteVersion);
  }
  const std::string kind = tree.at("kind");
  if (kind == "forms") {
    return read_forms_note(tree);
  }
  if (kind == "republished") {
    return RepublishedNote{{tree.at("table").at(0), tree.at("table").at(1)}};
  }
  if (kind == "optional") {
    return OptionalNote{read_column_id(tree.at("column"))};
  }
  if (kind == "rules") {
    return RulesNote{tree.at("rules"), tree.at("matched")};
  }
  if (kind == "capture") {
    return read_capture_note(tree);
  }
  if (kind == "new_connector") {
    return NewConnectorNote();
  }
  if (kind == "kept_rows") {
    const Json& table = tree.at("table");
    return KeptRowsNote{
        table.is_null() ? std::nullopt : std::optional(TableId{table.at(0), table.at(1)}),
        tree.at("ts_ms")};
  }
  LineageNote note;
  for (const Json& link : tree.at("links")) {
    note.links.push_back(
        {read_column_id(link.at("from")), read_column_id(link.at("to")), link.at("rename")});
  }
  return note;
}

void collect_note(const HistoryStore& store, std::string_view text, std::string_view topic_prefix,
                  std::vector<SnapshotNote>& notes) {
  try {
    auto record = may_be_note_record(text) ? read_history_record(text, topic_prefix) : std::nullopt;
    if (record && record->role == HistoryRole::kNote) {
      notes.push_back(std::move(record->note));
    }
  } catch (const Error& error) {
    throw DeliveryError("cannot use a note on snapshots in {}: {}. Restore the history",
                        store.place(), error.message());
  }
}

}  // namespace

std::string write_column_note(const ColumnNote& note, const std::string& topic_prefix,
                              int64_t epoch_millis) {
  Json record =
      parse_object(write_history_record({.ddl = "/* binwake's note on columns */"},
                                        {topic_prefix + kColumnNoteSource, epoch_millis}));
  record[kColumnNoteMember] = std::visit(NoteWriter(), note);
  const auto* forms = std::get_if<FormsNote>(&note);
  record[kColumnNoteMember]["version"] =
      forms != nullptr && forms->is_readable() ? kColumnNoteVersion : 1;
  return to_text(record);
}

std::optional<ColumnNote> read_column_note(std::string_view text, const std::string& topic_prefix) {
  if (text.find(kColumnNoteMember) == std::string_view::npos) {
    return std::nullopt;
  }
  try {
    const Json record = parse_object(text);
    if (record.at("source").at("server") != topic_prefix + kColumnNoteSource) {
      return std::nullopt;
    }
    return read_note_body(record.at(kColumnNoteMember));
  } catch (const Json::exception& error) {
    throw Error("{}", error.what());
  }
}

std::vector<SnapshotNote> read_notes(HistoryStore& store, std::string_view topic_prefix) {
  std::vector<SnapshotNote> notes;
  store.read_history(
      [&](std::string_view text) { collect_note(store, text, topic_prefix, notes); });
  return notes;
}

std::vector<SnapshotNote> read_new_notes(HistoryStore& store, std::string_view topic_prefix) {
  std::vector<SnapshotNote> notes;
  store.read_new_history(
      [&](std::string_view text) { collect_note(store, text, topic_prefix, notes); });
  return notes;
}

void append_notes(HistoryStore& store, const std::vector<SnapshotNote>& notes,
                  const Position& position, const HistoryStamp& stamp) {
  std::vector<std::string> texts;
  texts.reserve(notes.size());
  for (const SnapshotNote& note : notes) {
    texts.push_back(write_note_record(note, position, stamp));
  }
  store.append_history(texts);
}

void read_history(HistoryStore& store, std::string_view topic_prefix,
                  const std::function<void(HistoryRecord)>& visit,
                  const std::function<void(const ColumnNote&)>& visit_note) {
  size_t number = 0;
  uint64_t latest_epoch = 0;
  store.read_history([&](std::string_view text) {
    ++number;
    try {
      auto record = read_history_record(text, topic_prefix);
      const uint64_t epoch = epoch_of(text);
      if (!record && RecoveryNote::read(text, std::string(topic_prefix))) {
        latest_epoch = 0;  // earlier epochs may appear again
      } else if (!record && is_epoch_start(text, std::string(topic_prefix))) {
        latest_epoch = std::max(latest_epoch, epoch);
      } else if (record && (epoch == 0 || epoch >= latest_epoch)) {
        latest_epoch = std::max(latest_epoch, epoch);
        visit(std::move(*record));
      } else if (!record && visit_note) {
        if (const auto note = read_column_note(text, std::string(topic_prefix))) {
          visit_note(*note);
        }
      }
    } catch (const DeliveryError&) {
      throw;
    } catch (const Error& error) {
      throw Error(
          "cannot use record {} of the schema history in {}: {}. Restore the history, or start "
          "over with a new name and an empty history",
          number, store.place(), error.message());
    }
  });
}

}  // namespace binwake::state
