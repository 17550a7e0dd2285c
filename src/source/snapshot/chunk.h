#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <string>

#include "base/error.h"
#include "source/snapshot/result_set_decoder.h"
#include "source/snapshot/table_query.h"

namespace binwake::snapshot {

// The snapshot's request does not fit the table's definition.
class UnfitTable : public Error {
 public:
  using Error::Error;
};

// Why a table could not be read. The cause may be DDL that the stream has yet to reach.
struct ChunkError {
  enum class Kind : uint8_t {
    kTransient,  // always worth a retry
    kUndefined,  // the catalog lacks the table
    kMissing,    // the server lacks it
    kDenied,
    kOther,
  };

  Kind kind = Kind::kOther;
  std::string reason;

  // Runs `attempt`, and catches only the server's refusals and UnfitTable.
  static std::optional<ChunkError> of_attempt(const std::function<void()>& attempt);
};

// How a chunk's read is kept consistent with the stream.
enum class Consistency : uint8_t {
  kView,        // the reader's view is that of the stream's position, and the stream waits
  kHeld,        // the read is no older than the stream's position, and the stream waits
  kWatermarks,  // the stream goes on, and a row that it changes meanwhile is left out
};

// A key range of a table's rows: a bounded queue from a reader thread to the source's thread.
class Chunk {
 public:
  struct Request {
    std::shared_ptr<const TableQuery> query;
    Consistency consistency = Consistency::kView;
    KeyBound lower;
    uint64_t rows = 0;
    // The limit on buffered bytes.
    size_t bytes_max = 0;
    // What the stream has published.
    std::optional<GtidSet> published;
    // The rows are locked until the high watermark is read, so they are exactly those at it.
    bool locks_rows = false;
    // If false, the read waits for a moment without commits where it would otherwise lock.
    bool may_lock = true;
  };

  struct State {
    // Set once known. An empty bound means the end of the table.
    std::optional<KeyBound> upper;
    // The high watermark, once known. The rows reflect no change or DDL past it.
    std::optional<FilePosition> high;
    bool is_read = false;
    // Between watermarks a chunk is buffered whole, and this chunk did not fit.
    bool is_too_large = false;
    std::exception_ptr failure;
  };

  struct Taken {
    RowBlock block;
    bool is_last = false;
  };

  explicit Chunk(Request given) : request(std::move(given)) {}

  const Request request;

  // Called by the reader thread.
  void update(const std::function<void(State&)>& change);
  // Waits for room, and ends the chunk if `is_last`. Only the last block may be empty.
  void push(RowBlock block, bool is_last);
  [[nodiscard]] bool is_cancelled() const;

  // Called by the source's thread.
  [[nodiscard]] State state() const;
  // Whether the reader has to wait for `take`.
  [[nodiscard]] bool is_full() const;
  std::optional<Taken> take();
  // Returns early if anything has changed since the last call.
  void wait(Millis timeout);
  void cancel();

 private:
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  State state_;                  // guarded by mutex_
  std::deque<RowBlock> blocks_;  // guarded by mutex_
  size_t waiting_bytes_ = 0;     // guarded by mutex_
  bool has_changed_ = false;     // guarded by mutex_
  bool is_cancelled_ = false;    // guarded by mutex_
};

}  // namespace binwake::snapshot
