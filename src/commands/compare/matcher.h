#pragma once

#include "commands/compare/comparison.h"
#include "commands/compare/published_records.h"
#include "model/table.h"

namespace binwake::compare {

// By topic, then by column name.
using ColumnsByTopic = std::map<std::string, std::map<std::string, Column>>;

// Matches each of binwake's records with Debezium's.
class Matcher {
 public:
  // `stored` is Debezium's offset, so all earlier changes must be in the topics.
  Matcher(PublishedRecords& published, const RecordNormalizer& normalizer,
          const ColumnsByTopic& columns, const Position& stored, Outcome& outcome)
      : published_(published),
        normalizer_(normalizer),
        columns_(columns),
        stored_(stored),
        outcome_(outcome) {}

  void add(const RecordBatch& batch, const Record& record);
  // Counts the records that only Debezium has. Call it after binwake's last record.
  void finish();

 private:
  // `corrections` holds the values of the record's debezium::kCorrectionHeader.
  void match(const Topic& topic, const NormalizedRecord& ours,
             const std::vector<std::string>& corrections);
  void count_missing(const Topic& topic, const NormalizedRecord& ours);

  PublishedRecords& published_;
  const RecordNormalizer& normalizer_;
  const ColumnsByTopic& columns_;
  const Position& stored_;
  Outcome& outcome_;
  NormalizedRecord last_;
};

}  // namespace binwake::compare
