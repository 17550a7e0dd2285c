#pragma once

#include "config/stored_config.h"
#include "doctor/check.h"
#include "format/json_tree.h"

namespace binwake::operations {

// All of the doctor's checks. The binlog should be kept for longer than `outage`.
doctor::Checks examine(const config::ExaminedConfig& config, const std::string& state_folder,
                       std::chrono::seconds outage, Log& log, const std::stop_token& stop);
// Those that need only a server.
doctor::Checks examine(const capture::Options& source, std::chrono::seconds outage, Log& log,
                       const std::stop_token& stop);

std::string_view word_for(doctor::Check::Verdict verdict);
format::Json to_json(const doctor::Check& check);

}  // namespace binwake::operations
