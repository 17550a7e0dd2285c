#include "destination/mysql/row_writer.h"

#include <algorithm>

namespace binwake::replica {

RowWriter::RowWriter(const Options& options, Log& log, const std::stop_token& stop)
    : options_(options), log_(log), session_(options.target, stop) {}

TableWriter* RowWriter::find(const Table& source) {
  const auto found = tables_.find(source.id);
  const bool is_current = found != tables_.end() && &found->second->binding().source() == &source;
  return is_current ? found->second.get() : nullptr;
}

TableWriter& RowWriter::table(const TablePtr& source) {
  if (TableWriter* known = find(*source)) {
    return *known;
  }
  flush();
  auto writer = std::make_unique<TableWriter>(source, options_, session_, log_);
  return *(tables_[source->id] = std::move(writer));
}

const ForeignKeys& RowWriter::foreign_keys() {
  if (!foreign_keys_) {
    foreign_keys_ = ForeignKeys::read(session_);
  }
  return *foreign_keys_;
}

void RowWriter::forget_tables() {
  tables_.clear();
  foreign_keys_.reset();
}

size_t RowWriter::write(TableWriter& table, const RowChange& change, WriteMode mode) {
  constexpr size_t kUnflushedBytesMax = size_t{4} << 20;
  ++uncommitted_rows_;
  const Binding& binding = table.binding();
  if (!change.before.empty() && !foreign_keys().parents.empty()) {
    // If the source does log cascaded changes, the target has already made them.
    mode.may_lack_rows |=
        !binding.has_key() && foreign_keys_->parents_by_child.contains(binding.target_id());
    if (mode.checks_foreign_keys && cascades(binding, change)) {
      flush();
      table.write_with_cascades(change, mode);
      table.flush();
      return 1;
    }
  }
  unflushed_.insert(&table);
  const size_t bytes = table.add(change, mode);
  unflushed_bytes_ += bytes;
  if (unflushed_bytes_ >= kUnflushedBytesMax) {
    flush();
  }
  return std::max<size_t>(bytes, 1);
}

bool RowWriter::cascades(const Binding& binding, const RowChange& change) const {
  const auto parent = foreign_keys_->parents.find(binding.target_id());
  if (parent == foreign_keys_->parents.end()) {
    return false;
  }
  return change.after.empty()
             ? parent->second.cascades_deletes
             : binding.changes_any(parent->second.columns, change.before, change.after);
}

void RowWriter::flush() {
  for (TableWriter* table : unflushed_) {
    table->flush();
  }
  unflushed_.clear();
  unflushed_bytes_ = 0;
}

void RowWriter::truncate(const TableId& source) {
  const TableId id = options_.naming.table(source);
  if (const auto refusal = refusal_of([&] { session_.execute("TRUNCATE TABLE " + id.to_sql()); })) {
    throw DeliveryError("cannot truncate table {}: {}. Fix that on the target, and start again",
                        id.to_string(), refusal->what());
  }
}

void RowWriter::commit() {
  flush();
  session_.commit();
  uncommitted_rows_ = 0;
}

}  // namespace binwake::replica
