#pragma once

#include <string>

#include "base/clock.h"
#include "base/log.h"

namespace binwake::verify {

// Shows progress: a status line on a terminal, or else a periodic log line.
class StatusLine {
 public:
  StatusLine(const Clock& clock, Log& log);

  // Does nothing if the last text is too recent.
  void show(std::string_view text);

 private:
  const Clock& clock_;
  Log& log_;
  Instant next_update_;
};

// Progress of a comparison that takes one table after another.
class Progress {
 public:
  Progress(const Clock& clock, Log& log, size_t tables, uint64_t estimated_rows);

  void enter_table(std::string name);
  void count_rows(uint64_t rows);
  void on_recheck(size_t mismatches);

 private:
  void show_if_due(std::string_view activity);

  const Clock& clock_;
  StatusLine line_;
  size_t tables_;
  uint64_t estimated_rows_;
  Instant started_;
  size_t table_number_ = 0;
  std::string table_;
  uint64_t rows_ = 0;
};

}  // namespace binwake::verify
