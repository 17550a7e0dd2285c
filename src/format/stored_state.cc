#include "format/stored_state.h"

#include "base/error.h"
#include "format/table_description.h"

namespace binwake::format {
namespace {

constexpr const char* kVersionField = "binwake_version";
const std::string kPublished = "binwake_published_";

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
  return object;
}

// Debezium's `row` and `event` count into a transaction. Leaving them aside publishes that
// transaction whole, which can repeat rows but never skips one.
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
  return offset;
}

}  // namespace

std::string offset_key(std::string_view connector_name, std::string_view topic_prefix) {
  return to_text(Json::array({connector_name, Json::object({{"server", topic_prefix}})}));
}

std::string write_offset(const Offset& offset) {
  return to_text(offset_tree(offset));
}

Offset read_offset(std::string_view text) {
  try {
    return get_offset(parse_object(text));
  } catch (const Json::exception& error) {
    throw Error("{}", error.what());
  }
}

std::string write_history_record(const HistoryRecord& record, const HistoryStamp& stamp) {
  Json changes = Json::array();
  for (const TableChange& change : record.table_changes) {
    changes.push_back(describe_for_history(change, stamp.with_comments));
  }
  return to_text({
      {"source", {{"server", stamp.topic_prefix}}},
      {"position", offset_tree({record.position, std::nullopt, record.from_snapshot})},
      {"ts_ms", stamp.epoch_millis},
      {"databaseName", record.database},
      {"ddl", record.ddl},
      {"tableChanges", std::move(changes)},
  });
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
    for (const Json& change : member<Json>(tree, "tableChanges").value_or(Json::array())) {
      record.table_changes.push_back(read_table_change(change));
    }
    return record;
  } catch (const Json::exception& error) {
    throw Error("{}", error.what());
  }
}

}  // namespace binwake::format
