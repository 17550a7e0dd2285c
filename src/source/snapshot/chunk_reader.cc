#include "source/snapshot/chunk_reader.h"

#include "base/text.h"
#include "net/mysql/connection.h"
#include "source/snapshot/chunk.h"
#include "source/snapshot/read_consistency.h"
#include "source/stream/definitions.h"

namespace binwake::snapshot {
namespace {

constexpr size_t kBlockBytes = size_t{256} << 10;

}  // namespace

void RowCountCheck::require_whole(mysql::Connection& connection, const TableQuery& query,
                                  const KeyBound& lower, const KeyBound& upper, uint64_t rows,
                                  uint64_t requested_rows) {
  // Most chunks have just as many rows as the one before them.
  const bool is_usual_chunk = rows == most_passed_ && rows == requested_rows && !upper.empty();
  // A larger count may outlast the query timeout.
  constexpr uint64_t kCountedRowsMax = 10'000'000;
  // A user's own SQL may give other rows each time.
  if (rows > kCountedRowsMax || rows < most_passed_ || is_usual_chunk || query.has_users_sql()) {
    return;
  }
  const auto result = connection.query(query.count_sql(lower, upper));
  const uint64_t count = result.empty() ? 0 : parse_number<uint64_t>(result[0].at(0)).value_or(0);
  if (!result.empty() && count <= rows) {
    most_passed_ = rows;
    return;
  }
  // Without a read view, rows may have come meanwhile.
  const std::optional<stream::StorageEngine> engine =
      stream::read_engine(connection, query.table->id);
  if (!engine || engine->has_transactions) {
    throw UnfitTable(
        "a SELECT gave {} rows where the server counts {}. Remove the limit that a proxy or a "
        "query rewrite puts on this user's results",
        rows, count);
  }
}

ChunkReader::ChunkReader(const stream::Context& context)
    : context_(context),
      connection_(context.options.endpoint, context.options.query_timeout, context.stop) {
  connection_.execute("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY");
  // A key may hold an invalid date, such as February 31. Lock waits are short, because a reader
  // that waits behind DDL may itself be blocking that DDL.
  connection_.execute(
      "SET sql_mode = 'ALLOW_INVALID_DATES', lock_wait_timeout = 5, innodb_lock_wait_timeout = 5");
}

void ChunkReader::open_view() {
  connection_.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT");
  connection_.execute("SAVEPOINT between_reads");
}

void ChunkReader::close_view() {
  connection_.execute("ROLLBACK");
}

void ChunkReader::lock_metadata(const TableId& id) {
  connection_.execute("SELECT 1 FROM " + id.to_sql() + " LIMIT 0");
}

void ChunkReader::release_metadata_locks() {
  connection_.execute("ROLLBACK TO SAVEPOINT between_reads");
}

void ChunkReader::read(Chunk& chunk, Throttle& throttle, const std::stop_token& stop) {
  try {
    use_database_of(*chunk.request.query);
    if (chunk.request.consistency == Consistency::kWatermarks) {
      read_between_watermarks(chunk, throttle, stop);
    } else {
      read_with_stream_paused(chunk, throttle, stop);
    }
  } catch (...) {
    // An open transaction would keep the table's metadata lock, and block DDL.
    if (chunk.request.consistency == Consistency::kWatermarks) {
      try_close_view();
    }
    chunk.update([](Chunk::State& state) { state.failure = std::current_exception(); });
  }
}

void ChunkReader::try_close_view() noexcept {
  try {
    close_view();
  } catch (const std::exception&) {
    return;  // the connection is lost, and its transaction with it
  }
}

// A user's SQL may name other tables without their database.
void ChunkReader::use_database_of(const TableQuery& query) {
  if (query.has_users_sql()) {
    connection_.execute("USE " + quote_name(query.table->id.database));
  }
}

// Finding a bound by OFFSET costs the server a second pass over the rows. For dense integer keys,
// adding the row count gives an equally good bound.
KeyBound ChunkReader::find_bound(const Chunk::Request& request) {
  constexpr int kChunksAssumedDense = 16;
  const TableQuery& query = *request.query;
  const std::optional<int64_t> lower =
      query.filter.empty() ? query.key->integer_of(request.lower) : std::nullopt;
  const bool adds = lower && dense_query_ == &query && dense_chunks_-- > 0;
  const auto rows = connection_.query(
      adds ? query.bound_sql({std::to_string(*lower + static_cast<int64_t>(request.rows) - 1)}, 1)
           : query.bound_sql(request.lower, request.rows));
  KeyBound bound = rows.size() == 2 ? query.key->bound_of(rows[0]) : KeyBound();
  if (const auto upper = query.key->integer_of(bound); lower && upper && !adds) {
    dense_query_ = &query;
    dense_chunks_ = *upper - *lower <= static_cast<int64_t>(request.rows + (request.rows / 4))
                        ? kChunksAssumedDense
                        : 0;
  }
  return bound;
}

KeyBound ChunkReader::plan(Chunk& chunk) {
  KeyBound upper = chunk.request.query->key ? find_bound(chunk.request) : KeyBound();
  if (!upper.empty() && upper == chunk.request.lower) {
    throw UnfitTable("the server finds the key {} behind itself, so no chunk gets further",
                     ChunkKey::show(upper));
  }
  chunk.update([&](Chunk::State& state) { state.upper = upper; });
  return upper;
}

void ChunkReader::read_with_stream_paused(Chunk& chunk, Throttle& throttle,
                                          const std::stop_token& stop) {
  const TableQuery& query = *chunk.request.query;
  const bool has_view = chunk.request.consistency == Consistency::kView;
  if (!has_view) {
    open_view();
  }
  lock_metadata(query.table->id);
  const KeyBound upper = plan(chunk);
  const FilePosition high = read_high_watermark(context_, connection_);
  chunk.update([&](Chunk::State& state) { state.high = high; });
  RowBlock last;
  read_blocks(chunk.request, upper, throttle, stop, [&](RowBlock block, bool is_last) {
    if (is_last) {
      last = std::move(block);
    } else {
      chunk.push(std::move(block), false);
    }
  });
  // DDL that waits for this table blocks the application's queries behind it.
  if (has_view) {
    release_metadata_locks();
  } else {
    close_view();
  }
  chunk.push(std::move(last), true);
}

void ChunkReader::select(const TableQuery& query, const std::string& sql, RowBlock& block,
                         const std::function<bool()>& admit) {
  const auto take = [&](auto row) {
    if (admit()) {
      block.append(row);
    }
  };
  // A user's SELECT may return a column in any type, and only the text protocol hides that.
  if (!query.statement.empty() || !connection_.stream_binary(sql, block.types, take)) {
    connection_.stream(sql, take);
  }
}

void ChunkReader::read_blocks(const Chunk::Request& request, const KeyBound& upper,
                              Throttle& throttle, const std::stop_token& stop,
                              const BlockConsumer& consume) {
  const TableQuery& query = *request.query;
  use_database_of(query);
  uint64_t rows = 0;
  const uint64_t rows_max = throttle.burst_rows();
  RowBlock block;
  const auto pass_on = [&](bool is_last) {
    throttle.acquire(block.rows, stop);
    consume(std::exchange(block, RowBlock{.types = block.types}), is_last);
  };
  // A full block waits for the next row, which shows that it is not the last.
  select(query, query.rows_sql(request.lower, upper), block, [&] {
    ++rows;
    if (block.cells.size() >= kBlockBytes || block.rows >= rows_max) {
      pass_on(false);
      block.cells.reserve(kBlockBytes + (kBlockBytes / 8));
    }
    return true;
  });
  count_check_.require_whole(connection_, query, request.lower, upper, rows, request.rows);
  pass_on(true);
}

void ChunkReader::read_between_watermarks(Chunk& chunk, Throttle& throttle,
                                          const std::stop_token& stop) {
  const Chunk::Request& request = chunk.request;
  const KeyBound upper = plan(chunk);
  std::string sql = request.query->rows_sql(request.lower, upper);
  const Millis timeout(has_found_server_busy_ ? 10 : 200);
  has_found_server_busy_ = !await_low_watermark(context_, connection_, request.published, timeout);
  while (has_found_server_busy_ && !request.may_lock && context_.server.logs_no_gtids) {
    if (chunk.is_cancelled() || stop.stop_requested()) {
      return;
    }
    context_.log.warn_once(
        "the server has no GTIDs and is seldom between commits, so reads beside the stream are "
        "slow. gtid_mode=ON avoids this");
    has_found_server_busy_ =
        !await_low_watermark(context_, connection_, request.published, Millis(200));
  }
  const bool locks_rows = has_found_server_busy_ || request.locks_rows;
  if (has_found_server_busy_) {
    context_.log.warn_once(
        "the server has no GTIDs and is never between commits, so chunks are read in share mode. "
        "Writers wait for the rows of one chunk meanwhile; gtid_mode=ON avoids this");
  }
  if (locks_rows) {
    // At this level it locks no gaps.
    connection_.execute("SET TRANSACTION ISOLATION LEVEL READ COMMITTED");
    sql += share_mode_clause(context_.server);
  }
  connection_.execute("START TRANSACTION");
  RowBlock block;
  const bool can_be_smaller = request.rows > request.query->key->chunk_rows_min();
  bool is_too_large = false;
  select(*request.query, sql, block, [&] {
    is_too_large = can_be_smaller && block.cells.size() > request.bytes_max;
    return !is_too_large;
  });
  if (!locks_rows && !is_too_large) {
    count_check_.require_whole(connection_, *request.query, request.lower, upper, block.rows,
                               request.rows);
  }
  const FilePosition high = read_high_watermark(context_, connection_);
  close_view();
  throttle.acquire(block.rows, stop);
  chunk.update([&](Chunk::State& state) {
    state.high = high;
    state.is_too_large = is_too_large;
  });
  chunk.push(std::move(block), true);
}

}  // namespace binwake::snapshot
