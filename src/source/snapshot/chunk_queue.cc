#include "source/snapshot/chunk_queue.h"

#include <algorithm>
#include <bit>

#include "source/snapshot/read_consistency.h"

namespace binwake::snapshot {
namespace {

constexpr size_t kWindowBytesMax = size_t{4} << 20;
// What a set spends on an entry, beside its text.
constexpr size_t kEntryBytes = 64;

void append_value(std::string& out, const Column& column, const Value& value) {
  using enum ColumnType;
  if (value.state != Value::State::kPresent) {
    out += 'N';
    return;
  }
  out += 'V';
  switch (column.type) {
    case kFloat:
    case kDouble:
      append_little(out, std::bit_cast<uint64_t>(value.real + 0.0), 8);  // without the sign of zero
      return;
    case kDate:
    case kDateTime:
    case kTimestamp: {
      Buffer text;
      value.time.append_date_time(text, ' ', 6);
      out += text.view();
      return;
    }
    default:
      break;
  }
  if (is_integer(column.type) || column.type == kBit || column.type == kYear ||
      column.type == kTime) {
    append_little(out, static_cast<uint64_t>(value.integer), 8);
    return;
  }
  std::string_view bytes = value.bytes;
  if (column.type == kChar || column.type == kBinary) {
    bytes = bytes.substr(0, bytes.find_last_not_of(column.type == kChar ? ' ' : '\0') + 1);
  }
  append_little(out, bytes.size(), 4);
  out += bytes;
}

// For all chunks together. A chunk with wider rows than expected may take twice its share.
constexpr size_t kQueueBytesMax = size_t{24} << 20;
constexpr size_t kChunkBytesMax = size_t{4} << 20;
// Until the width of a table's rows is known.
constexpr uint64_t kFirstRows = 1024;

}  // namespace

uint64_t rows_per_second_of(const stream::Context& context, bool is_follow_up) {
  constexpr uint64_t kFollowUpRate = 50'000;
  const uint64_t rate = context.options.snapshot.rows_per_second;
  return rate == 0 && is_follow_up ? kFollowUpRate : rate;
}

ReaderPool::ReaderPool(const stream::Context& context, Readers readers, uint64_t rows_per_second)
    : context_(context), can_grow_(readers.empty()), throttle_(context.clock, rows_per_second) {
  for (std::unique_ptr<ChunkReader>& reader : readers) {
    add_worker(std::move(reader));
  }
}

ReaderPool::~ReaderPool() {
  const std::scoped_lock lock(mutex_);
  queue_.clear();
  for (Worker& worker : workers_) {
    worker.thread.request_stop();
    if (worker.chunk) {
      worker.chunk->cancel();
      worker.reader->connection().interrupt();
    }
  }
}

void ReaderPool::add_worker(std::unique_ptr<ChunkReader> reader) {
  Worker& worker = workers_.emplace_back();
  worker.reader = std::move(reader);
  worker.thread =
      std::jthread([this, &worker](const std::stop_token& stop) { work(worker, stop); });
}

void ReaderPool::submit(std::shared_ptr<Chunk> chunk) {
  std::unique_lock lock(mutex_);
  const bool are_all_busy =
      std::ranges::all_of(workers_, [](const Worker& each) { return each.chunk != nullptr; });
  queue_.push_back(std::move(chunk));
  lock.unlock();
  submitted_.notify_one();
  if (are_all_busy && can_grow_ && workers_.size() < context_.options.snapshot.threads) {
    add_worker(std::make_unique<ChunkReader>(context_));
  }
}

void ReaderPool::work(Worker& worker, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (submitted_.wait(lock, stop, [&] { return !queue_.empty(); })) {
    worker.chunk = std::move(queue_.front());
    queue_.pop_front();
    lock.unlock();
    if (!worker.chunk->is_cancelled()) {
      worker.reader->read(*worker.chunk, throttle_, stop);
    }
    lock.lock();
    worker.chunk.reset();
  }
}

std::string identity_of(const Table& table, const std::vector<size_t>& columns, Row row) {
  std::string identity;
  for (const size_t index : columns) {
    append_value(identity, table.columns[index], row[index]);
  }
  return identity;
}

void SnapshotWindow::record(const RowChange& change) {
  for (const Row row : {change.before, change.after}) {
    if (!row.empty() && !query_.identity.empty() && !has_overflowed()) {
      const auto [entry, is_new] =
          changed_.insert(identity_of(*query_.table, query_.identity, row));
      bytes_ += is_new ? entry->size() + kEntryBytes : 0;
    }
  }
}

bool SnapshotWindow::has_overflowed() const {
  return bytes_ > kWindowBytesMax;
}

std::optional<RowBlock> SnapshotWindow::without_changed(const RowBlock& block) const {
  if (changed_.empty()) {
    return std::nullopt;
  }
  RowBlock kept{.types = block.types};
  ResultSetDecoder reader(*query_.table, query_.columns, block.types);
  for (Cursor cells(block.cells.view()); !cells.empty();) {
    const std::string_view before = cells.rest();
    if (!changed_.contains(identity_of(*query_.table, query_.identity, reader.read(cells)))) {
      kept.cells.append(before.substr(0, before.size() - cells.rest().size()));
      ++kept.rows;
    }
  }
  return kept;
}

ChunkQueue::ChunkQueue(const stream::Context& context, uint64_t chunk_rows, Readers readers,
                       uint64_t rows_per_second)
    : pool_(context, std::move(readers), rows_per_second),
      depth_(context.options.snapshot.threads + 1),
      rows_max_(std::min(chunk_rows, pool_.throttle().burst_rows())),
      chunk_bytes_(std::min(kQueueBytesMax / depth_, kChunkBytesMax)) {}

bool ChunkQueue::has_any_of(const std::vector<TableId>& invalidated) const {
  return std::ranges::any_of(chunks_, [&](const PendingChunk& each) {
    return is_among(invalidated, each.query().table->id);
  });
}

void ChunkQueue::add(Chunk::Request request, size_t table,
                     std::shared_ptr<cascade::Window> cascades) {
  request.rows =
      request.query->table.get() == sized_table_ ? rows_ : std::min(kFirstRows, rows_max_);
  request.bytes_max = 2 * chunk_bytes_;
  auto chunk = std::make_shared<Chunk>(std::move(request));
  chunks_.push_back({chunk, table, SnapshotWindow(*chunk->request.query), std::move(cascades)});
  pool_.submit(std::move(chunk));
}

void ChunkQueue::pop() {
  const PendingChunk& done = chunks_.front();
  if (done.rows > 0) {
    sized_table_ = done.query().table.get();
    rows_ = std::clamp<uint64_t>(chunk_bytes_ * done.rows / done.bytes, 1, rows_max_);
  }
  chunks_.pop_front();
}

void ChunkQueue::drop() {
  for (PendingChunk& each : chunks_) {
    each.chunk->cancel();
  }
  chunks_.clear();
}

void ChunkQueue::drop_and_shrink() {
  PendingChunk& large = chunks_.front();
  const std::optional<Chunk::Taken> fitting = large.chunk->take();
  sized_table_ = large.query().table.get();
  rows_ = std::max<uint64_t>(
      std::min(fitting ? fitting->block.rows : 0, large.chunk->request.rows) / 2, 1);
  drop();
}

void ChunkQueue::drop_and_halve() {
  sized_table_ = chunks_.front().query().table.get();
  rows_ = std::max<uint64_t>(chunks_.front().chunk->request.rows / 2, 1);
  drop();
}

bool ChunkQueue::watches(const Table& table) const {
  return std::ranges::any_of(
      chunks_, [&](const PendingChunk& each) { return each.query().table->id == table.id; });
}

void ChunkQueue::record(const Table& table, const RowChange& change) {
  for (PendingChunk& each : chunks_) {
    if (each.query().table.get() == &table) {
      each.window.record(change);
    }
  }
}

}  // namespace binwake::snapshot
