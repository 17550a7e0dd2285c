#pragma once

#include "engine/source_listener.h"
#include "model/change_batch.h"

namespace binwake::snapshot {

// Forwards the stream to the listener, and lets snapshots watch or withhold its rows.
class StreamInterceptor : public ChangeListener {
 public:
  enum class RowAction : uint8_t { kPass, kWatch, kWithhold, kDivert };

  class Observer {
   public:
    Observer() = default;
    Observer(const Observer&) = delete;
    Observer& operator=(const Observer&) = delete;
    virtual ~Observer() = default;

    virtual RowAction on_begin_rows(const Table& table, const Origin& origin) = 0;
    // Called for each row under kWatch.
    virtual void on_row(const Table& table, const RowChange& change, bool gave_record) = 0;
    // Called for each row under kDivert, in place of the listener, which has had `begin_rows`.
    virtual void on_diverted_row(const TablePtr& table, const RowChange& change,
                                 const Origin& origin) = 0;
    // The observer has to forward the offset to the listener.
    virtual void on_offset(const Offset& offset) = 0;
  };

  StreamInterceptor(engine::SourceListener& listener, Observer& observer)
      : listener_(listener), observer_(observer) {}

  void begin_transaction(const Origin& origin) override { listener_.begin_transaction(origin); }
  void end_transaction(const Origin& origin) override { listener_.end_transaction(origin); }

  // Watched rows are decoded here and now, since the snapshot's next step depends on them.
  void rows(const EncodedRows& rows, const Origin& origin) override {
    const RowAction action = observer_.on_begin_rows(*rows.layout->table(), origin);
    if (action == RowAction::kPass) [[likely]] {
      listener_.rows(rows, origin);
    } else if (action != RowAction::kWithhold) {
      diverted_origin_ = action == RowAction::kDivert ? &origin : nullptr;
      decode_into(*this, rows, origin, scratch_);
    }
  }
  void drain() override { listener_.drain(); }
  void truncate(const TablePtr& table, const Origin& origin) override {
    listener_.truncate(table, origin);
  }
  void change_rows(const UnloggedChange& change, const Origin& origin) override {
    listener_.change_rows(change, origin);
  }
  void change_schema(std::span<const SchemaChange> changes, const Origin& origin,
                     const Position& position) override {
    listener_.change_schema(changes, origin, position);
  }
  void skip_or_stop(const BadEvent& bad_event) override { listener_.skip_or_stop(bad_event); }
  void advance_offset(const Offset& offset) override { observer_.on_offset(offset); }
  void idle() override { listener_.idle(); }
  [[nodiscard]] Millis idle_time_max() const override { return listener_.idle_time_max(); }

 private:
  void begin_rows(const TablePtr& table, const Origin& origin) override {
    table_ = table;
    listener_.begin_rows(table, origin);
  }
  void row(const RowChange& change) override {
    if (diverted_origin_ != nullptr) {
      observer_.on_diverted_row(table_, change, *diverted_origin_);
      return;
    }
    const uint64_t before = listener_.records_made();
    listener_.row(change);
    observer_.on_row(*table_, change, listener_.records_made() != before);
  }

  engine::SourceListener& listener_;
  Observer& observer_;
  // Of the rows that are being decoded.
  TablePtr table_;
  const Origin* diverted_origin_ = nullptr;
  RowScratch scratch_;
};

}  // namespace binwake::snapshot
