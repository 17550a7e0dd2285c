#include "app/cli/position_printer.h"

#include "app/cli/terminal.h"
#include "base/text.h"
#include "base/unicode.h"

namespace binwake::cli {

std::string PositionPrinter::time(int64_t epoch_micros) const {
  const std::string utc = iso_time(epoch_micros);
  return zone_ && !zone_->is_utc() ? utc + " = " + zone_->format(epoch_micros) : utc;
}

void PositionPrinter::print_point(const locate::Located& point) const {
  const Position& position = point.position;
  print_field("Time",
              point.next ? time(point.next->epoch_micros) : "none: this is the end of the log");
  print_field("File", position.in_log.file);
  print_field("Position", std::to_string(position.in_log.offset));
  if (point.next) {
    print_field("Server id", std::to_string(point.next->server_id));
    print_field("GTID", point.next->gtid ? point.next->gtid->to_string() : "none");
  }
  if (position.gtids) {
    print_field("GTIDs before", position.gtids->empty() ? "none" : position.gtids->to_string());
  }
  print_field("Offset", state::write_debezium_offset(position));
}

void PositionPrinter::print_move(const rewind::ConnectorStores& connector, const rewind::Move& move,
                                 const Log& log) const {
  const std::string_view program = move.is_for_debezium ? " (Debezium)" : " (binwake)";
  const bool names_program = move.to_location && has_connect_config(log.front_end());
  print_name(fmt::format("{}{}, in {}", connector.name, names_program ? program : "",
                         connector.offsets->place()),
             log);
  print_offset("Current", move.from, move.from_location);
  print_offset("New", move.to, move.to_location);
  if (move.between) {
    print_between(*move.between, move.is_backward);
  }
  for (const std::string& warning : move.warnings) {
    print_field("Warning", warning);
  }
}

void PositionPrinter::print_offset(std::string_view label, const rewind::CurrentOffset& offset,
                                   const std::optional<locate::Located>& place) const {
  print_field(label, offset.text.value_or("no offset"));
  if (place) {
    print_field("", place->next ? "before the transaction of " + time(place->next->epoch_micros)
                                : "at the end of the log");
  } else if (!offset.parse_error.empty()) {
    print_field("", "cannot be read: " + offset.parse_error);
  }
}

void PositionPrinter::print_between(const rewind::LogSummary& survey, bool is_backward) const {
  constexpr size_t kShownBytesMax = 300;
  const std::string amount = fmt::format(
      "{}, {} of log", counted(survey.transactions, "transaction"), rough_size(survey.bytes));
  if (is_backward) {
    print_field("Replays", amount);
  } else {
    print_field("Skips",
                amount + (survey.transactions > 0 ? ". Their rows are never published" : ""));
  }
  const std::string others =
      survey.other_ddl_count == 0
          ? ""
          : fmt::format(", and {} on what is not captured", survey.other_ddl_count);
  print_field("DDL between",
              (survey.ddl_count == 0 ? "none" : counted(survey.ddl_count, "statement")) + others);
  for (const rewind::LoggedDdl& ddl : survey.ddl) {
    const std::string text = on_one_line(ddl.text);
    print_field("", fmt::format("{}  {}  {}{}", iso_time(ddl.epoch_micros), ddl.place.to_string(),
                                valid_utf8(text.substr(0, kShownBytesMax)),
                                text.size() > kShownBytesMax ? "..." : ""));
  }
  if (survey.ddl_count > survey.ddl.size()) {
    print_field("", fmt::format("and {} more", with_commas(survey.ddl_count - survey.ddl.size())));
  }
}

void explain_time(const locate::Point& point, const locate::Located& found, Log& log) {
  const auto* time = std::get_if<locate::Time>(&point);
  if (time == nullptr) {
    return;
  }
  if (!found.next) {
    log.info("{} is after the last transaction, so the point is the end of the log",
             iso_time(time->epoch_micros));
  } else if (!found.next->has_exact_time && time->epoch_micros % kMicrosPerSecond != 0) {
    log.warn(
        "this log has only whole seconds, so all of the second that the time falls in is before "
        "the point");
  }
}

void print_name(std::string_view name, const Log& log) {
  print_field(has_connect_config(log.front_end()) ? "Connector" : "Pipeline", name);
}

}  // namespace binwake::cli
