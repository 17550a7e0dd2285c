#include "commands/inspect/inspector.h"

#include <algorithm>

#include "commands/inspect/printer.h"
#include "source/binlog/compression.h"
#include "source/stream/event_file.h"

namespace binwake::inspect {
namespace {

using binlog::Event;
using enum binlog::EventType;

std::string_view verb_of(Operation operation) {
  if (operation == Operation::kUpdate) {
    return "update";
  }
  return operation == Operation::kCreate ? "insert" : "delete";
}

}  // namespace

void Inspector::read(File& file, const std::string& name) {
  location_.file = name;
  const stream::ReadResult result = stream::read_events(file, name, [&](const Event& event) {
    add_event(event);
    return true;
  });
  if (group_ != Group::kNone && !result.is_excerpt) {
    throw Error(
        "{}: cannot read past byte {}: the file ends inside the transaction that starts at byte "
        "{}. Copy it again, whole",
        name, result.end_offset, group_offset_);
  }
  end_group();
}

void Inspector::add_event(const Event& event) {
  summary_.add_bytes(event.size);
  interpret(event);
}

void Inspector::interpret(const Event& event) {
  location_.offset = event.offset;
  location_.server_id = event.server_id;
  location_.epoch_micros =
      commit_micros_ != 0 ? commit_micros_ : event.epoch_seconds * kMicrosPerSecond;
  switch (event.type) {
    case kGtid:
    case kAnonymousGtid:
    case kTaggedGtid:
    case kDomainGtid:
      begin_group(event);
      return;
    case kQuery:
    case kExecuteLoadQuery:
      on_query(event);
      return;
    case kTableMap:
      on_table_map(event);
      return;
    case kTransactionPayload:
      show(event);
      binlog::unpack_payload(event, [&](const Event& inner) { interpret(inner); });
      return;
    case kXid:
    case kXaPrepare:
    case kIncident:
      show(event);
      end_group();
      return;
    case kFormatDescription:
      tables_.set_server_version(binlog::server_version(event));
      break;
    default:
      break;
  }
  if (binlog::is_compressed_event(event.type)) {
    interpret(binlog::expand_event(event, expanded_));
  } else if (binlog::is_rows_event(event.type)) {
    on_rows(event);
  } else {
    show(event);
  }
}

void Inspector::begin_group(const Event& event) {
  end_group();
  const auto gtid = binlog::GtidEvent::parse(event);
  group_ = gtid.is_begin ? Group::kOpen : Group::kAnnounced;
  group_offset_ = event.offset;
  gtid_ = gtid.gtid;
  // Before 8.0, and on MariaDB, this event's own time is that of the commit.
  commit_micros_ = gtid.commit_epoch_micros != 0 ? gtid.commit_epoch_micros
                                                 : event.epoch_seconds * kMicrosPerSecond;
  location_.epoch_micros = commit_micros_;
  location_.gtid = gtid_ ? gtid_->to_string() : "";
  summary_.begin_transaction(location_);
  summary_.add_bytes(event.size);
  show(event);
}

void Inspector::end_group() {
  summary_.end_transaction(group_ != Group::kNone && has_passed_filters_);
  tables_.forget_numbers();
  group_ = Group::kNone;
  commit_micros_ = 0;
  gtid_.reset();
  location_.gtid.clear();
  has_passed_filters_ = false;
}

void Inspector::on_query(const Event& event) {
  const auto query = binlog::QueryEvent::parse(event);
  show(event, tables_.follow(event, query));
  if (query.text == "BEGIN" || query.text.starts_with("XA START ")) {
    group_ = Group::kOpen;
  } else if (group_ != Group::kOpen || query.text == "COMMIT" || query.text == "ROLLBACK") {
    end_group();
  }
}

void Inspector::on_table_map(const Event& event) {
  const binlog::TableMap& map = tables_.map_table(event.body).map;
  if (passes_filters({&map.id, 1}) && !options_.summary) {
    Json fields = {{"db", map.id.database}, {"table", map.id.name}};
    if (options_.table_metadata) {
      fields.update(describe_metadata(map));
    }
    printer_.event(location_, type_name(event.type), fields);
  }
}

void Inspector::on_rows(const Event& event) {
  const binlog::RowsEvent rows = binlog::RowsEvent::parse(event);
  if (rows.rows.empty()) {
    return;
  }
  TableReader& table = tables_.find(rows.table_number);
  if (!passes_filters({&table.map.id, 1})) {
    return;
  }
  const auto write = [&](Row image) {
    if (!image.empty()) {
      table.plan.write(images_, image);
    }
    return images_.size();
  };
  uint64_t count = 0;
  table.decoder.decode(rows, scratch_, [&](const RowChange& change) {
    ++count;
    if (!options_.summary) {
      images_.clear();
      const size_t middle = write(change.before);
      write(change.after);
      printer_.row(location_, verb_of(rows.operation), table.map.id,
                   images_.view().substr(0, middle), images_.view(middle));
    }
  });
  summary_.add_rows(table.map.id, rows.operation, count, event.size);
}

bool Inspector::passes_filters(std::span<const TableId> tables) {
  const auto is_chosen = [&](const TableId& id) { return options_.tables->has_table(id); };
  const auto contains_gtid = [&](const GtidSet& set) {
    return gtid_->domain ? set.to_string() == location_.gtid : set.contains(*gtid_);
  };
  const bool passes =
      (!options_.tables || std::ranges::any_of(tables, is_chosen)) &&
      (options_.gtids.empty() || (gtid_ && std::ranges::any_of(options_.gtids, contains_gtid))) &&
      location_.epoch_micros >= options_.since_micros &&
      location_.epoch_micros < options_.until_micros;
  has_passed_filters_ = has_passed_filters_ || passes;
  has_shown_any_ = has_shown_any_ || passes;
  return passes;
}

void Inspector::show(const Event& event, std::span<const TableId> tables) {
  const Json fields = describe_event(event);
  if (passes_filters(tables) && !options_.summary) {
    printer_.event(location_, type_name(event.type), fields);
  }
}

void Inspector::finish() {
  end_group();
  if (options_.summary) {
    printer_.text(options_.json ? summary_.as_json() : summary_.as_text());
  }
  printer_.flush();
}

}  // namespace binwake::inspect
