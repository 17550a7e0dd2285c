#pragma once

#include <functional>

#include "app/cli/position_printer.h"
#include "app/cli/syntax.h"
#include "runtime/operations/stored_connector.h"

namespace binwake::cli {

struct ShowOffsetArguments {
  operations::StateArguments state;
  bool json = false;
};

void show_offset_command(const ShowOffsetArguments& arguments, Log& log,
                         const std::stop_token& stop);

struct MoveArguments {
  operations::StateArguments state;
  std::optional<std::string> to;
  std::optional<std::string> offset;
  // "binwake", "debezium", or empty.
  std::string program;
  bool new_server = false;
  bool dry_run = false;
  bool yes = false;
  bool assume_stopped = false;
};

// The commands that change a stored offset.
void rewind_command(const MoveArguments& arguments, Log& log, const std::stop_token& stop);
void set_offset_command(const MoveArguments& arguments, Log& log, const std::stop_token& stop);
void reset_offset_command(const MoveArguments& arguments, Log& log, const std::stop_token& stop);
void undo_offset_command(const MoveArguments& arguments, Log& log, const std::stop_token& stop);

// Interactive offset move: prints the plan, asks for confirmation, makes sure that the connector is
// stopped, and writes.
class MoveSession {
 public:
  using Plan = std::function<rewind::Move()>;

  MoveSession(const MoveArguments& arguments, operations::StoredConnector& connector,
              PositionPrinter printer, Log& log, std::stop_token stop)
      : arguments_(arguments),
        connector_(connector),
        printer_(std::move(printer)),
        log_(log),
        stop_(std::move(stop)) {}

  void run(const Plan& plan);

 private:
  // Returns the reason why the offset cannot be written now, if there is one.
  [[nodiscard]] std::optional<std::string> find_blocker() const;
  void require_stopped() const;
  void confirm() const;
  void write_directly(const rewind::Move& move);
  void write_through_cluster(rewind::Move move, const Plan& plan);
  void restore(const connect::Status& before) const;

  const MoveArguments& arguments_;
  operations::StoredConnector& connector_;
  PositionPrinter printer_;
  Log& log_;
  std::stop_token stop_;
};

struct SkipArguments {
  operations::StateArguments state;
  TargetArguments target;
  bool dry_run = false;
  bool yes = false;
};

// Allows the skip of the event that a connector or an apply last stopped at.
void skip_command(const SkipArguments& arguments, Log& log, const std::stop_token& stop);

}  // namespace binwake::cli
