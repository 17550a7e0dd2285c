#pragma once

#include <cstdint>
#include <optional>

#include "base/file.h"
#include "commands/inspect/summary.h"
#include "commands/inspect/table_readers.h"
#include "model/gtid_set.h"
#include "model/selection.h"

namespace binwake::inspect {

struct Options {
  bool json = false;
  bool summary = false;
  bool table_metadata = false;

  // An event is shown only if it passes all of the filters below.
  std::optional<Selection> tables;
  // Matches any of these sets. Here a MariaDB GTID names one transaction, not all transactions up
  // to it.
  std::vector<GtidSet> gtids;
  int64_t since_micros = INT64_MIN;
  int64_t until_micros = INT64_MAX;
};

// Prints the events of binlog files, whether or not their transactions committed.
class Inspector {
 public:
  Inspector(const Options& options, Printer::Output output, Log& log)
      : options_(options), printer_(options.json, std::move(output)), tables_(log) {}

  // Throws at a corrupt event, naming its byte offset. The DDL of earlier files applies to later
  // files.
  void read(File& file, const std::string& name);
  void add_event(const binlog::Event& event);
  // Flushes the output and writes the summary. Call it after an error too.
  void finish();
  [[nodiscard]] bool has_shown_any() const { return has_shown_any_; }

 private:
  enum class Group : uint8_t { kNone, kAnnounced, kOpen };

  void interpret(const binlog::Event& event);
  void begin_group(const binlog::Event& event);
  void end_group();
  void on_query(const binlog::Event& event);
  void on_table_map(const binlog::Event& event);
  void on_rows(const binlog::Event& event);
  // `tables` are the tables that the event affects.
  bool passes_filters(std::span<const TableId> tables);
  void show(const binlog::Event& event, std::span<const TableId> tables = {});

  const Options& options_;
  Printer printer_;
  TableReaders tables_;
  Summary summary_;
  EventLocation location_;
  Buffer expanded_;
  RowScratch scratch_;
  Buffer images_;
  bool has_shown_any_ = false;

  // The state of the current transaction.
  Group group_ = Group::kNone;
  uint64_t group_offset_ = 0;
  int64_t commit_micros_ = 0;
  std::optional<Gtid> gtid_;
  bool has_passed_filters_ = false;
};

}  // namespace binwake::inspect
