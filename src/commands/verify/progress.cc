#include "commands/verify/progress.h"

#include "base/text.h"

namespace binwake::verify {
namespace {

Millis period_for(const Log& log) {
  return Millis(log.has_status_line() ? 200 : 10'000);
}

}  // namespace

StatusLine::StatusLine(const Clock& clock, Log& log)
    : clock_(clock),
      log_(log),
      next_update_(clock.now() + (log.has_status_line() ? Millis(0) : period_for(log))) {}

void StatusLine::show(std::string_view text) {
  if (clock_.now() >= next_update_) {
    next_update_ = clock_.now() + period_for(log_);
    log_.progress(fmt::format("verify: {}", text));
  }
}

Progress::Progress(const Clock& clock, Log& log, size_t tables, uint64_t estimated_rows)
    : clock_(clock),
      line_(clock, log),
      tables_(tables),
      estimated_rows_(estimated_rows),
      started_(clock.now()) {}

void Progress::enter_table(std::string name) {
  ++table_number_;
  table_ = std::move(name);
  count_rows(0);
}

void Progress::count_rows(uint64_t rows) {
  rows_ += rows;
  // The server's estimate may be too low.
  if (rows_ == 0 || rows_ >= estimated_rows_) {
    show_if_due("comparing");
    return;
  }
  const double seconds = std::chrono::duration<double>(clock_.now() - started_).count();
  const double left = static_cast<double>(estimated_rows_ - rows_) / static_cast<double>(rows_);
  show_if_due(fmt::format("about {} left", rough_duration(seconds * left)));
}

void Progress::on_recheck(size_t mismatches) {
  show_if_due(fmt::format("checking {} again", counted(mismatches, "row")));
}

void Progress::show_if_due(std::string_view activity) {
  line_.show(fmt::format("{} read, {}, table {}/{} {}", counted(rows_, "row"), activity,
                         table_number_, tables_, table_));
}

}  // namespace binwake::verify
