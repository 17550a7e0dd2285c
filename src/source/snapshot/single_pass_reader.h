#pragma once

#include "source/snapshot/chunk_reader.h"
#include "source/stream/binlog_streamer.h"

namespace binwake::snapshot {

// Reads a table that cannot be cut into chunks, beside a stream that goes on until the read and
// waits during it.
//
// Rows with no key cannot be matched with their events. So where the stream has withheld the
// table's changes, the view has to show exactly those: it is taken again until no change to the
// table lies between its watermarks.
class SinglePassReader {
 public:
  SinglePassReader(const stream::Context& context, stream::BinlogStreamer& streamer,
                   std::shared_ptr<const TableQuery> query, bool is_exact, bool may_lock)
      : context_(context),
        streamer_(streamer),
        query_(std::move(query)),
        is_exact_(is_exact),
        may_lock_(may_lock),
        reader_(context) {}

  [[nodiscard]] const TableQuery& query() const { return *query_; }

  // The position that the stream has to reach before the next call. Absent once rows can be read.
  std::optional<FilePosition> prepare();
  // Call when the stream has a change to the table, or one that may cascade into it.
  // `gtid_text` is empty if the GTID is not known.
  void on_change(std::string_view gtid_text);
  void read(Throttle& throttle, const ChunkReader::BlockConsumer& consume);

 private:
  FilePosition open_view();
  [[nodiscard]] bool has_ddl_before(const FilePosition& high) const;

  const stream::Context& context_;
  stream::BinlogStreamer& streamer_;
  std::shared_ptr<const TableQuery> query_;
  bool is_exact_;
  bool may_lock_;
  ChunkReader reader_;
  int attempts_ = 0;
  // Set while a view is open that may still prove exact.
  std::optional<Position> low_;
};

}  // namespace binwake::snapshot
