#pragma once

#include "base/log.h"
#include "engine/state_store.h"
#include "model/pipeline_spec.h"
#include "state/stored_state.h"
#include "state/stores.h"

namespace binwake::state {

// A connector's state in Debezium's formats, in any pair of stores: Kafka's topics, files or
// SQLite. It also reads what Debezium itself has stored.
class DebeziumStateStore : public engine::StateStore {
 public:
  DebeziumStateStore(const PipelineSpec& spec, std::shared_ptr<OffsetStore> offsets,
                     std::shared_ptr<HistoryStore> history, const Clock& clock, Log& log);

  // `hook` gets each offset just before it is stored.
  void set_checkpoint_hook(std::function<void(const Offset&)> hook) { hook_ = std::move(hook); }

  std::optional<engine::Checkpoint> load_checkpoint() override;
  void store_checkpoint(const Offset& offset) override;

  void read_history(const std::function<void(HistoryRecord)>& visit,
                    const std::function<void(const ColumnNote&)>& visit_note) override;
  std::vector<SnapshotNote> read_jobs() override;
  std::vector<SnapshotNote> read_requests() override;

  void append_schema(std::span<const SchemaChange> changes, const Position& position) override;
  void append_jobs(const std::vector<SnapshotNote>& notes, const Position& position) override;
  void append_column_notes(std::span<const ColumnNote> notes) override;
  void append_skip(const SkipNote& note, const Position& position) override;

  [[nodiscard]] std::string how_to_skip(BadEvent::Kind kind) const override;
  [[nodiscard]] Error missing_history() const override;

 private:
  [[nodiscard]] HistoryStamp stamp() const;
  std::optional<SnapshotJob> find_inherited_job(const StoredOffset& stored);

  const PipelineSpec& spec_;
  std::shared_ptr<OffsetStore> offsets_;
  std::shared_ptr<HistoryStore> history_;
  const Clock& clock_;
  Log& log_;
  std::function<void(const Offset&)> hook_ = [](const Offset& /*offset*/) {};
  std::string key_;
  int64_t opened_epoch_millis_;
};

}  // namespace binwake::state
