#pragma once

#include "config/time_parser.h"
#include "model/point.h"
#include "runtime/rewind/move.h"

namespace binwake::cli {

// Human-readable printer for binlog positions and offset moves.
class PositionPrinter {
 public:
  explicit PositionPrinter(std::optional<config::TimeZone> zone) : zone_(std::move(zone)) {}

  // Formats a time in UTC, and also in the user's zone.
  [[nodiscard]] std::string time(int64_t epoch_micros) const;

  void print_point(const locate::Located& point) const;
  void print_move(const rewind::ConnectorStores& connector, const rewind::Move& move,
                  const Log& log) const;

 private:
  void print_offset(std::string_view label, const rewind::CurrentOffset& offset,
                    const std::optional<locate::Located>& place) const;
  void print_between(const rewind::LogSummary& survey, bool is_backward) const;

  std::optional<config::TimeZone> zone_;
};

// Logs how a time was resolved, if it is after the last transaction or finer than the log's times.
void explain_time(const locate::Point& point, const locate::Located& found, Log& log);

// Prints the field that names the connector or the pipeline.
void print_name(std::string_view name, const Log& log);

}  // namespace binwake::cli
