#pragma once

#include "base/json_tree.h"
#include "base/log.h"
#include "config/connector_config.h"
#include "destination/replica/check.h"
#include "destination/replica/target.h"

namespace binwake::doctor {

// Runs every check. The binlog should be kept for longer than `outage`.
Checks examine(const config::DoctorConfig& config, const std::string& state_folder,
               std::chrono::seconds outage, Log& log, const std::stop_token& stop);
// Checks a MySQL server, and then the target of an apply from it, unless that is null.
// `column_rules` has the masks of that apply.
Checks examine(const SourceOptions& source, replica::Target* target, std::chrono::seconds outage,
               Log& log, const std::stop_token& stop, const FormatOptions* column_rules = nullptr);

std::string_view word_for(Check::Verdict verdict);
Json to_json(const Check& check);

}  // namespace binwake::doctor
