#pragma once

#include <cstdint>
#include <string>

#include "base/clock.h"
#include "base/log.h"

namespace binwake::capture {

// Reports a snapshot's rows, rate and time left: on a status line, or now and then in the log.
class Progress {
 public:
  Progress(const Clock& clock, Log& log, uint64_t estimated_rows, size_t tables);

  void enter_table(std::string name);
  void count_row() {
    constexpr uint64_t kRowsPerLook = 256;
    if (++rows_ % kRowsPerLook == 0) {
      report_if_due();
    }
  }
  void finish();

 private:
  void report_if_due();

  const Clock& clock_;
  Log& log_;
  uint64_t estimated_rows_;
  size_t tables_;
  Instant started_;
  Instant reported_;
  size_t table_number_ = 0;
  std::string table_;
  uint64_t rows_ = 0;
};

}  // namespace binwake::capture
