#include "destination/record_preparer.h"

#include <algorithm>

namespace binwake::destination {
namespace {

// With schemas, a narrow row's record is hundreds of times its size.
constexpr size_t kPreparedBytesMax = size_t{8} << 20;

class LeftForWrite : public std::exception {};

}  // namespace

void RecordPreparer::plan(const ChangeBatch& batch) {
  parts_.clear();
  for (const ChangeBatch::Entry& entry : batch.entries()) {
    Part& part = parts_.emplace_back();
    try {
      part.plan = entry.rows.layout ? encoder_.plan_for(entry.rows.layout->table()) : nullptr;
    } catch (const Error&) {
      continue;  // the write meets it again, after all that comes before
    }
  }
}

void RecordPreparer::prepare(const ChangeBatch& batch) noexcept {
  output_.clear();
  marks_.clear();
  for (size_t i = 0; i < parts_.size() && output_.bytes.size() < kPreparedBytesMax; ++i) {
    Part& part = parts_[i];
    if (!part.plan) {
      continue;
    }
    const ChangeBatch::Entry& entry = batch.entries()[i];
    try {
      part.first_mark = marks_.size();
      marks_.push_back({output_.records.size(), output_.bytes.size()});
      row_encoder_.begin_rows(*part.plan, entry.origin);
      entry.rows.layout->decode(entry.rows, scratch_,
                                [&](const RowChange& change) { prepare_row(part, change); });
      part.is_whole = true;
    } catch (const std::exception&) {
      continue;  // the write goes on from that row
    }
  }
}

void RecordPreparer::prepare_row(Part& part, const RowChange& change) {
  const size_t begin = output_.bytes.size();
  if (begin >= kPreparedBytesMax || !row_encoder_.try_write(output_, change) ||
      output_.bytes.size() - begin > row_bytes_max_) [[unlikely]] {
    throw LeftForWrite();
  }
  marks_.push_back({output_.records.size(), output_.bytes.size()});
  ++part.rows;
  part.last = {.operation = change.operation, .number = change.number};
}

engine::RowPreparer::Written RecordPreparer::write(size_t entry) {
  const Part& part = parts_[entry];
  // An earlier row may have made a field optional since.
  if (part.rows == 0 || part.plan != encoder_.plan_for(part.plan->table)) {
    return {};
  }
  Written written{.rows = part.rows, .is_whole = part.is_whole};
  for (size_t i = part.first_mark; i < part.first_mark + part.rows; ++i) {
    const auto [begin, end] = std::pair(marks_[i], marks_[i + 1]);
    if (!append_(output_, std::span(output_.records).first(end.records).subspan(begin.records),
                 {begin.bytes, end.bytes - begin.bytes}, part.last.operation,
                 part.plan->topic_keys)) {
      written.rows = i - part.first_mark;
      written.is_whole = false;
      break;
    }
    if (end.records > begin.records) {
      ++written.rows_with_output;
      written.bytes += std::max<size_t>(end.bytes - begin.bytes, 1);
    }
  }
  encoder_.note_row(part.last);
  return written;
}

}  // namespace binwake::destination
