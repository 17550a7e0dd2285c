#pragma once

#include "encode/debezium/table_plan.h"
#include "model/change.h"
#include "model/record.h"
#include "model/snapshot_job.h"

namespace binwake::reconcile {

// What this folder asks of the destination that owns the encoder and the sink.
class Publisher {
 public:
  // Sends what has been written.
  virtual void flush() = 0;
  // Also waits until that is in its topics. Returns false if it is in a transaction that cannot be
  // committed yet, behind which nothing can be read.
  virtual bool settle() = 0;
  // `append` adds records that belong to no change, so they may be committed under the last offset.
  virtual void publish(const std::function<void(RecordBatch&)>& append) = 0;
  virtual void publish_truncate(const TablePtr& table, const Origin& origin) = 0;
  // It lasts until the next call of any method.
  virtual const debezium::TablePlan& plan_of(const TablePtr& table) = 0;
  virtual void request_follow_up(SnapshotJob job) = 0;

 protected:
  ~Publisher() = default;
};

}  // namespace binwake::reconcile
