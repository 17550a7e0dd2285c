#include "source/snapshot/cascade_rereader.h"

#include <algorithm>
#include <numeric>

#include "base/text.h"
#include "source/cascade/value_codec.h"
#include "source/snapshot/read_consistency.h"

namespace binwake::snapshot {
namespace {

// The first `count` of Child::columns, or those of the re-read's foreign key.
std::vector<size_t> places_of(const cascade::Child& child, const cascade::Reread& reread,
                              size_t count) {
  if (reread.foreign_key) {
    return child.foreign_keys[*reread.foreign_key].places;
  }
  std::vector<size_t> places(count);
  std::iota(places.begin(), places.end(), 0);
  return places;
}

Value take_cell(Cursor& in, const Column& column) {
  Value value;
  cascade::take_cells(in, {&column, 1}, {&value, 1});
  return value;
}

std::string filter_of(const cascade::Child& child, const std::vector<cascade::Reread>& rereads) {
  std::vector<std::string> ways;
  for (const cascade::Reread& reread : rereads) {
    std::vector<std::string> terms;
    Cursor in(reread.wanted);
    for (const size_t place : places_of(child, reread, child.key_count)) {
      const Column& column = child.columns[place];
      terms.push_back(cascade::equality_sql(column, take_cell(in, column)));
    }
    ways.push_back(join(terms, " AND "));
  }
  return join(ways, " OR ");
}

}  // namespace

CascadeRereader::Need CascadeRereader::advance(bool may_wait) {
  if (awaited_ && !job_context_.streamer.has_reached(*awaited_)) {
    return Need::kLog;
  }
  awaited_.reset();
  if (batch_ && batch_table() == nullptr) {
    drop_batch();
  }
  if (!batch_ && !take_batch()) {
    return Need::kNothing;
  }
  if (!control_) {
    control_.emplace(context_);
    chunks_.emplace(context_, context_.options.snapshot.incremental_chunk_rows, Readers(),
                    rows_per_second_of(context_, true));
  }
  if (const auto error = ChunkError::of_attempt([&] { step(may_wait); })) {
    fail_batch(*error);
  }
  return awaited_ ? Need::kLog : Need::kTime;
}

cascade::ChildTable* CascadeRereader::batch_table() const {
  cascade::ChildTable* table = tracker_.tables().find(batch_->id);
  return table != nullptr && table->number == batch_->table_number ? table : nullptr;
}

bool CascadeRereader::take_batch() {
  std::deque<cascade::ChildTable>& tables = tracker_.tables().all();
  while (std::ranges::any_of(tables, &cascade::ChildTable::has_rereads)) {
    if (table_index_ >= tables.size()) {
      table_index_ = 0;
      ++rounds_;
    }
    cascade::ChildTable& table = tables[table_index_];
    std::vector<cascade::Reread> rereads;
    if (table.has_rereads) {
      rereads = tracker_.index().next_rereads(table, last_key_);
    }
    if (!rereads.empty()) {
      last_key_ = rereads.back().stored.key;
      last_batch_ = context_.clock.now();
      batch_ = Batch{table.child.id, table.number, std::move(rereads)};
      return true;
    }
    table.has_rereads = table.has_rereads && !last_key_.empty();
    last_key_.clear();
    ++table_index_;
  }
  return false;
}

void CascadeRereader::prepare_query(cascade::ChildTable& table) {
  const TablePtr definition = job_context_.catalog.find(table.child.id);
  if (!definition) {
    throw UnfitTable("its definition is not known");
  }
  if (!template_ || template_->table != definition) {
    template_ =
        TableQuery::prepare(context_, control_->connection(), {}, definition, false, &table.child);
  }
  if (!template_->key || template_->child_columns.empty()) {
    throw UnfitTable("it cannot be read by its key");
  }
  TableQuery query = *template_;
  query.filter = filter_of(table.child, batch_->rereads);
  batch_->query = std::make_shared<const TableQuery>(std::move(query));
}

void CascadeRereader::step(bool may_wait) {
  cascade::ChildTable& table = *batch_table();
  if (!batch_->query) {
    prepare_query(table);
  }
  if (chunks_->empty()) {
    chunks_->add({.query = batch_->query,
                  .consistency = Consistency::kWatermarks,
                  .lower = batch_->lower,
                  .published = job_context_.streamer.offset().furthest().gtids,
                  .may_lock = false},
                 0, cascade::CascadeTracker::open_window(table));
  }
  ChunkQueue::PendingChunk& pending = chunks_->front();
  const Chunk::State state = pending.chunk->state();
  if (state.failure) {
    std::rethrow_exception(state.failure);
  }
  if (!state.is_read) {
    pending.chunk->wait(Millis(may_wait ? 2 : 0));
  } else if (!job_context_.streamer.has_reached(*state.high)) {
    awaited_ = state.high;
  } else if (state.is_too_large) {
    chunks_->drop_and_shrink();
  } else if (pending.cascades->has_overflowed ||
             batch_->query->table != job_context_.catalog.find(batch_->id)) {
    drop_batch();
  } else {
    publish(table, pending.chunk->take()->block, *pending.cascades);
    chunks_->pop();
    batch_->lower = *state.upper;
    if (state.upper->empty()) {
      for (const cascade::Reread& reread : batch_->rereads) {
        if (!batch_->unsettled.contains(reread.stored.key)) {
          tracker_.index().finish(table, reread);
        }
      }
      failed_.erase(batch_->id);
      batch_.reset();
    }
    job_context_.checkpoint(Urgency::kUsual);
  }
}

void CascadeRereader::publish(cascade::ChildTable& table, const RowBlock& block,
                              const cascade::Window& window) {
  const TableQuery& query = *batch_->query;
  cascade::CascadeIndex& index = tracker_.index();
  std::map<std::string_view, const cascade::Reread*> rereads;
  for (const cascade::Reread& reread : batch_->rereads) {
    rereads[reread.stored.key] = &reread;
  }
  const Position& position = job_context_.streamer.position();
  job_context_.listener.begin_rows(query.table,
                                   {.epoch_micros = context_.clock.epoch_millis() * 1000,
                                    .file = position.in_log.file,
                                    .offset = position.in_log.offset,
                                    .is_derived = true});
  ResultSetDecoder decoder(*query.table, query.columns, block.types);
  std::vector<Value> values;
  for (Cursor cells(block.cells.view()); !cells.empty();) {
    const Row row = decoder.read(cells);
    cascade::pick_values(row, query.child_columns, values);
    const auto found =
        rereads.find(index.reread_key(table, batch_->rereads[0].foreign_key, values));
    if (found == rereads.end() || !index.is_due(table, *found->second, values)) {
      continue;
    }
    const cascade::Reread& reread = *found->second;
    if (window.keys.contains(cascade::CascadeIndex::identity_of(table.child, values)) ||
        tracker_.is_cascaded(table, window, values)) {
      batch_->unsettled.insert(reread.stored.key);
      continue;
    }
    publish_row(table.child, reread, row);
    if (reread.foreign_key) {
      index.exclude_row(table, values);
    } else {
      index.finish(table, reread);
    }
  }
}

void CascadeRereader::publish_row(const cascade::Child& child, const cascade::Reread& reread,
                                  Row row) {
  if (reread.before.empty()) {
    job_context_.listener.row({.operation = Operation::kCreate, .after = row});
    return;
  }
  std::vector<Value> before(row.begin(), row.end());
  Cursor in(reread.before);
  for (const size_t place : places_of(child, reread, child.indexed_count)) {
    before[batch_->query->child_columns[place]] = take_cell(in, child.columns[place]);
  }
  job_context_.listener.row({.operation = Operation::kUpdate, .before = before, .after = row});
}

void CascadeRereader::drop_batch() {
  if (chunks_) {
    chunks_->drop();
  }
  batch_.reset();
}

// DDL that the stream has yet to reach may be the cause. Otherwise a snapshot takes over.
void CascadeRereader::fail_batch(const ChunkError& error) {
  if (error.kind != ChunkError::Kind::kTransient && !failed_.insert(batch_->id).second) {
    tracker_.tables().mark_stale(*batch_table());
  }
  drop_batch();
  template_.reset();
  awaited_ = read_high_watermark(context_, control_->connection());
}

void CascadeRereader::on_statement(const ddl::Statement& statement) {
  const std::vector<TableId> invalidated = tables_invalidated_by(statement);
  if (!invalidated.empty()) {
    failed_.clear();
    template_.reset();
  }
  if (batch_ && is_among(invalidated, batch_->id)) {
    drop_batch();
  }
}

}  // namespace binwake::snapshot
