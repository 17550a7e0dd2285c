#include "state/stored_state.h"

#include <array>

#include "base/error.h"
#include "base/json_tree.h"
#include "base/text.h"
#include "model/table_description.h"

namespace binwake::state {
namespace {

constexpr const char* kVersionField = "binwake_version";
constexpr const char* kLeaseField = "binwake_lease_until_ms";
constexpr const char* kSnapshotsField = "binwake_snapshots";
// Each in the order of its enum.
constexpr std::array<std::string_view, 7> kRoles = {"change", "move",     "catalog", "unknown",
                                                    "moved",  "snapshot", "skip"};
constexpr std::array<std::string_view, 3> kJobKinds = {"initial", "incremental", "blocking"};
constexpr std::array<std::string_view, 3> kJobRows = {"all", "changed", "none"};
constexpr std::array<std::string_view, 3> kOutcomes = {"done", "stopped", "failed"};
constexpr std::array<std::string_view, 3> kSkipStates = {"blocked", "allowed", "skipped"};
const std::string kPublished = "binwake_published_";

Json part_tree(const JobPart& part) {
  const SnapshotJob& job = part.job;
  Json tables = Json::array();
  for (const TableId& id : job.tables) {
    tables.push_back(Json::array({id.database, id.name}));
  }
  Json conditions = Json::array();
  for (const RowCondition& condition : job.conditions) {
    conditions.push_back({{"tables", condition.tables}, {"filter", condition.filter}});
  }
  return {
      {"uid", job.uid},
      {"signal", job.signal_id},
      {"kind", kJobKinds.at(static_cast<size_t>(job.kind))},
      {"first", part.first_table},
      {"count", part.table_count},
      {"tables", std::move(tables)},
      {"conditions", std::move(conditions)},
      {"surrogate_key", job.surrogate_key},
      {"is_first", job.is_first},
      {"estimated_rows", job.estimated_rows},
      {"published_rows", kJobRows.at(static_cast<size_t>(job.published_rows))},
      {"deletes_stale_keys", job.deletes_stale_keys},
      {"is_follow_up", job.is_follow_up},
  };
}

JobPart read_part(const Json& tree) {
  JobPart part{{tree.at("uid"), tree.at("signal"),
                enum_named<SnapshotKind>(kJobKinds, tree.at("kind"), "kind of snapshot")},
               tree.at("first"),
               tree.at("count")};
  for (const Json& table : tree.at("tables")) {
    part.job.tables.push_back({table.at(0), table.at(1)});
  }
  for (const Json& condition : tree.at("conditions")) {
    part.job.conditions.push_back({condition.at("tables"), condition.at("filter")});
  }
  part.job.surrogate_key = tree.at("surrogate_key");
  part.job.is_first = tree.at("is_first");
  part.job.estimated_rows = tree.value("estimated_rows", uint64_t{0});
  part.job.published_rows =
      enum_named<JobRows>(kJobRows, tree.value("published_rows", "all"), "choice of rows");
  part.job.deletes_stale_keys = tree.value("deletes_stale_keys", false);
  part.job.is_follow_up = tree.value("is_follow_up", false);
  return part;
}

std::string write_progress(const std::vector<SnapshotProgress>& progress) {
  Json jobs = Json::object();
  for (const SnapshotProgress& each : progress) {
    jobs[each.uid] = {
        {"table", each.table},      {"after", each.after},           {"key", each.key},
        {"begun", each.has_begun},  {"table_rows", each.table_rows}, {"rows", each.rows},
        {"paused", each.is_paused},
    };
    if (each.is_deleting) {
      jobs[each.uid]["deleting"] = true;
    }
  }
  return to_text(jobs);
}

std::vector<SnapshotProgress> read_progress(const std::string& text) {
  std::vector<SnapshotProgress> progress;
  const Json jobs = parse_object(text);
  for (const auto& [uid, each] : jobs.items()) {
    progress.push_back({uid, each.at("table"), each.at("after").get<KeyBound>(), each.at("key"),
                        each.at("begun"), each.at("table_rows"), each.at("rows"),
                        each.at("paused")});
    progress.back().is_deleting = each.value("deleting", false);
  }
  return progress;
}

void put_note(Json& tree, const SnapshotNote& note) {
  if (const auto* part = std::get_if<JobPart>(&note.body)) {
    tree["job"] = part_tree(*part);
  } else if (const auto* end = std::get_if<JobEnd>(&note.body)) {
    tree["end"] = {
        {"uid", end->uid},
        {"outcome", kOutcomes.at(static_cast<size_t>(end->outcome))},
        {"rows", end->rows},
        {"problem", end->problem},
    };
  } else {
    tree["scope"] = std::get<CaptureScope>(note.body);
  }
  tree["from_command"] = note.from_command;
}

SnapshotNote get_note(const Json& tree) {
  SnapshotNote note{.from_command = tree.at("from_command")};
  if (const auto job = member<Json>(tree, "job")) {
    note.body = read_part(*job);
  } else if (const auto end = member<Json>(tree, "end")) {
    note.body = JobEnd{end->at("uid"),
                       enum_named<JobEnd::Outcome>(kOutcomes, end->at("outcome"), "outcome"),
                       end->at("rows"), end->at("problem")};
  } else {
    note.body = tree.at("scope").get<CaptureScope>();
  }
  return note;
}

void put_position(Json& object, const Position& position, const std::string& prefix = "") {
  object[prefix + "ts_sec"] = position.epoch_seconds;
  object[prefix + "file"] = position.in_log.file;
  object[prefix + "pos"] = position.in_log.offset;
  if (position.gtids) {
    object[prefix + "gtids"] = position.gtids->to_string();
  }
  if (position.server_id != 0) {
    object[prefix + "server_id"] = position.server_id;
  }
}

Position get_position(const Json& object, const std::string& prefix = "") {
  const auto file = member<std::string>(object, (prefix + "file").c_str());
  if (!file) {
    throw Error("it names no binlog file");
  }
  Position position{
      .in_log = {*file, member<uint64_t>(object, (prefix + "pos").c_str()).value_or(0)},
      .epoch_seconds = member<int64_t>(object, (prefix + "ts_sec").c_str()).value_or(0),
      .server_id = member<uint32_t>(object, (prefix + "server_id").c_str()).value_or(0),
  };
  if (const auto gtids = member<std::string>(object, (prefix + "gtids").c_str())) {
    position.gtids = GtidSet::parse(*gtids);
    if (!position.gtids) {
      throw Error("its GTID set {} cannot be read", *gtids);
    }
  }
  return position;
}

void put_continuity(Json& object, const Offset& offset) {
  if (offset.log) {
    object["binwake_log_server"] = offset.log->server;
    object["binwake_log_file"] = offset.log->file;
    object["binwake_log_created"] = offset.log->created_epoch_seconds;
  }
  if (offset.partly) {
    Json rows = Json::array();
    for (const auto& [id, count] : offset.partly->rows) {
      rows.push_back(Json::array({id.database, id.name, count}));
    }
    object["binwake_partly"] =
        to_text({{"transaction", offset.partly->transaction}, {"rows", rows}});
  }
  if (offset.cascades) {
    object["binwake_cascades"] = to_text({{"index", offset.cascades->index},
                                          {"sequence", offset.cascades->sequence},
                                          {"pending", offset.cascades->has_pending}});
  }
}

void get_continuity(const Json& object, Offset& offset) {
  if (const auto server = member<std::string>(object, "binwake_log_server")) {
    offset.log = {*server, object.at("binwake_log_file"), object.at("binwake_log_created")};
  }
  if (const auto text = member<std::string>(object, "binwake_partly")) {
    const Json partly = parse_object(*text);
    offset.partly = PartlyPublished{partly.at("transaction").get<std::string>()};
    for (const Json& each : partly.at("rows")) {
      offset.partly->rows[{each.at(0), each.at(1)}] = each.at(2);
    }
  }
  if (const auto text = member<std::string>(object, "binwake_cascades")) {
    const Json mark = parse_object(*text);
    offset.cascades = {mark.at("index"), mark.at("sequence"), mark.at("pending")};
  }
}

Json offset_tree(const Offset& offset) {
  Json object = Json::object();
  put_position(object, offset.resume);
  if (offset.snapshot_unfinished) {
    object["snapshot"] = "INITIAL";
  }
  object[kVersionField] = kStateVersion;
  if (offset.published) {
    put_position(object, *offset.published, kPublished);
  }
  if (!offset.snapshots.empty()) {
    object[kSnapshotsField] = write_progress(offset.snapshots);
  }
  put_continuity(object, offset);
  return object;
}

// Debezium also takes a number in quotes.
int64_t count_in(const Json& object, const char* name) {
  const Json value = object.value(name, Json());
  if (value.is_string()) {
    return parse_number<int64_t>(value.get<std::string>()).value_or(0);
  }
  return value.is_number() ? value.get<int64_t>() : 0;
}

// Debezium's `row` and `event` point into a transaction. Ignoring them publishes the whole
// transaction, which can repeat rows but never skips one.
Offset get_offset(const Json& object) {
  const int version = member<int>(object, kVersionField).value_or(kStateVersion);
  if (version > kStateVersion) {
    throw Error("it has format version {}, and this binwake reads up to {}: run a newer one",
                version, kStateVersion);
  }
  const Json snapshot = member<Json>(object, "snapshot").value_or(false);
  Offset offset{
      .resume = get_position(object),
      .snapshot_unfinished = snapshot == true || snapshot == "true" || snapshot == "INITIAL"};
  if (object.contains(kPublished + "file")) {
    offset.published = get_position(object, kPublished);
  }
  if (const auto progress = member<std::string>(object, kSnapshotsField)) {
    offset.snapshots = read_progress(*progress);
  }
  get_continuity(object, offset);
  return offset;
}

// Debezium before 1.8 left both out of a table's description.
bool lacks_defaults_and_labels(const Json& change) {
  const Json::json_pointer column("/table/columns/0");
  return change.contains(column) && !change.at(column).contains("hasDefaultValue");
}

Json role_tree(const HistoryRecord& record) {
  Json tree = {{"role", kRoles.at(static_cast<size_t>(record.role))}};
  if (record.role == HistoryRole::kMove) {
    tree["command"] = record.move.command;
    tree["previous"] = or_null(record.move.previous_offset);
    tree["unrelated"] = record.move.is_unrelated;
  } else if (record.role == HistoryRole::kNote) {
    put_note(tree, record.note);
  } else if (record.role == HistoryRole::kSkip) {
    tree["state"] = kSkipStates.at(static_cast<size_t>(record.skip.state));
    tree["place"] = record.skip.place;
    tree["cause"] = record.skip.cause;
    if (record.skip.fault) {
      tree["code"] = record.skip.fault->code;
      tree["subject"] = record.skip.fault->subject;
    }
  }
  return tree;
}

void read_role(const Json& tree, HistoryRecord& record) {
  record.role = enum_named<HistoryRole>(kRoles, tree.at("role"), "role");
  record.move = {member<std::string>(tree, "command").value_or(""),
                 member<std::string>(tree, "previous"),
                 member<bool>(tree, "unrelated").value_or(false)};
  if (record.role == HistoryRole::kNote) {
    record.note = get_note(tree);
  } else if (record.role == HistoryRole::kSkip) {
    record.skip = {enum_named<SkipNote::State>(kSkipStates, tree.at("state"), "state of a skip"),
                   tree.at("place"), tree.at("cause")};
    if (tree.contains("code")) {
      record.skip.fault = Fault{tree.at("code"), tree.at("subject")};
    }
  }
}

}  // namespace

std::string offset_key(std::string_view connector_name, std::string_view topic_prefix) {
  return to_text(Json::array({connector_name, Json::object({{"server", topic_prefix}})}));
}

std::string write_offset(const Offset& offset) {
  return to_text(offset_tree(offset));
}

std::string write_debezium_offset(const Position& position) {
  Json object = Json::object();
  put_position(object, position);
  return to_text(object);
}

Offset read_offset(std::string_view text) {
  return StoredOffset::read(text).offset;
}

StoredOffset StoredOffset::read(std::string_view text) {
  try {
    const Json object = parse_object(text);
    return {
        .text = with_lease(text, 0),
        .offset = get_offset(object),
        .is_binwakes = object.contains(kVersionField),
        .rows_to_skip = count_in(object, "row"),
        .events_to_skip = count_in(object, "event"),
        .has_incremental_snapshot = object.contains("incremental_snapshot_collections"),
        .lease_epoch_millis = member<int64_t>(object, kLeaseField).value_or(0),
    };
  } catch (const Json::exception& error) {
    throw Error("{}", error.what());
  }
}

SnapshotJob read_unfinished_tables(std::string_view offset) {
  const std::string key = "incremental_snapshot_collections";
  SnapshotJob job{.kind = SnapshotKind::kIncremental};
  const auto add = [&](std::string name) {
    std::erase(name, '"');
    const size_t dot = name.find('.');
    job.tables.push_back({name.substr(0, dot), name.substr(dot + 1)});
    return "\\Q" + name + "\\E";
  };
  try {
    const Json object = parse_object(offset);
    const std::string list = member<std::string>(object, key.c_str()).value_or("");
    job.signal_id = member<std::string>(object, "incremental_snapshot_correlation_id").value_or("");
    if (!list.starts_with('[')) {
      std::ranges::for_each(split(list, ','), add);  // as 1.x writes them
      return job;
    }
    const Json wrapped = parse_object(R"({"list":)" + list + '}');
    for (const Json& each : wrapped.at("list")) {
      const std::string pattern = add(each.at(key + "_id"));
      const auto filter = member<std::string>(each, (key + "_additional_condition").c_str());
      if (filter && !filter->empty()) {
        job.conditions.push_back({pattern, *filter});
      }
    }
  } catch (const Json::exception& error) {
    throw Error("{}", error.what());
  }
  return job;
}

std::string with_lease(std::string_view offset, int64_t epoch_millis) {
  Json object;
  try {
    object = parse_object(offset);
  } catch (const Error&) {
    return std::string(offset);
  }
  const bool had_lease = object.erase(kLeaseField) > 0;
  if (epoch_millis != 0) {
    object[kLeaseField] = epoch_millis;
  }
  return had_lease || epoch_millis != 0 ? to_text(object) : std::string(offset);
}

std::string normalise_offset(std::string_view text) {
  const Json object = parse_object(text);
  for (const auto& [name, value] : object.items()) {
    if (value.is_structured()) {
      throw Error("its field {} is nested, and Kafka Connect discards such an offset", name);
    }
  }
  if (object.contains("file") && !object.value("pos", Json()).is_number_unsigned()) {
    throw Error("its pos is missing, or is no whole number");
  }
  return StoredOffset::read(to_text(object)).text;
}

std::string write_history_record(const HistoryRecord& record, const HistoryStamp& stamp) {
  Json changes = Json::array();
  for (const TableChange& change : record.table_changes) {
    changes.push_back(describe_for_history(change, stamp.description));
  }
  Json tree = {
      {"source", {{"server", stamp.topic_prefix}}},
      {"position", offset_tree({record.position, std::nullopt, record.from_snapshot})},
      {"ts_ms", stamp.epoch_millis},
      {"databaseName", record.database},
      {"ddl", record.ddl},
      {"tableChanges", std::move(changes)},
  };
  if (record.role != HistoryRole::kChange) {
    tree["binwake"] = role_tree(record);
  }
  return to_text(tree);
}

// Debezium reads this record as a statement that does nothing.
std::string write_note_record(const SnapshotNote& note, const Position& position,
                              const HistoryStamp& stamp) {
  return write_history_record({.position = {position.in_log, position.gtids},
                               .ddl = "/* binwake's note on snapshots */",
                               .role = HistoryRole::kNote,
                               .note = note},
                              stamp);
}

std::string write_skip_record(const SkipNote& skip, const Position& position,
                              const HistoryStamp& stamp) {
  return write_history_record({.position = {position.in_log, position.gtids},
                               .ddl = "/* binwake's note on a skip */",
                               .role = HistoryRole::kSkip,
                               .skip = skip},
                              stamp);
}

bool may_be_note_record(std::string_view text) {
  return text.find(R"("role":"snapshot")") != std::string_view::npos;
}

bool may_be_move_record(std::string_view text) {
  return text.find(R"("role":"move")") != std::string_view::npos;
}

std::optional<HistoryRecord> read_history_record(std::string_view text,
                                                 std::string_view topic_prefix) {
  try {
    const Json tree = parse_object(text);
    if (tree.at("source").at("server") != topic_prefix) {
      return std::nullopt;
    }
    const Offset offset = get_offset(tree.at("position"));
    HistoryRecord record{
        .position = offset.resume,
        .from_snapshot = offset.snapshot_unfinished,
        .database = member<std::string>(tree, "databaseName").value_or(""),
        .ddl = member<std::string>(tree, "ddl").value_or(""),
    };
    record.written_epoch_millis = member<int64_t>(tree, "ts_ms").value_or(0);
    // A snapshot's records have no server id.
    record.lacks_own_gtid = !tree.at("position").contains(kVersionField) &&
                            record.position.server_id != 0 && !record.from_snapshot;
    if (const auto own = member<Json>(tree, "binwake")) {
      read_role(*own, record);
    }
    const std::optional<Json> changes = member<Json>(tree, "tableChanges");
    record.has_only_ddl = !changes || std::ranges::any_of(*changes, lacks_defaults_and_labels);
    for (const Json& change : record.has_only_ddl ? Json::array() : *changes) {
      record.table_changes.push_back(read_table_change(change));
    }
    return record;
  } catch (const Json::exception& error) {
    throw Error("{}", error.what());
  }
}

}  // namespace binwake::state
