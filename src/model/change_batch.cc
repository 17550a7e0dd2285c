#include "model/change_batch.h"

namespace binwake {

void decode_into(ChangeListener& listener, const EncodedRows& rows, const Origin& origin,
                 RowScratch& scratch, uint64_t skipped) {
  const TablePtr& table = rows.layout->table();
  listener.begin_rows(table, origin);
  try {
    rows.layout->decode(rows, scratch, [&](const RowChange& change) {
      if (skipped == 0) [[likely]] {
        listener.row(change);
      } else {
        --skipped;
      }
    });
  } catch (const UndecodableRows& error) {
    const std::string name = table->id.to_string();
    Fault fault = error.fault();
    fault.subject = fault.subject.empty() ? name : name + '.' + fault.subject;
    listener.skip_or_stop(
        {BadEvent::Kind::kUndecodable,
         FilePosition{std::string(origin.file), origin.offset}.to_string(),
         Error(std::move(fault), "in a row of table {}: {}", name, error.message())});
  }
}

void ChangeBatch::add(Kind kind, const Origin& origin, const EncodedRows& rows) {
  Entry& entry = entries_.emplace_back(Entry{kind, origin, rows});
  entry.origin.gtid = keep(origin.gtid);
  entry.origin.file = keep(origin.file);
  if (origin.query) {
    entry.origin.query = keep(*origin.query);
  }
  entry.rows.bytes = keep(rows.bytes);
  has_rows_ = has_rows_ || kind == Kind::kRows;
}

void ChangeBatch::add(const Offset& offset, bool is_urgent) {
  if (offset_count_ == offsets_.size()) {
    offsets_.emplace_back();
  }
  offsets_[offset_count_] = offset;
  entries_.push_back(
      {.kind = is_urgent ? Kind::kUrgentOffset : Kind::kOffset, .offset_index = offset_count_++});
}

void ChangeBatch::clear() {
  entries_.clear();
  bytes_.release();
  byte_count_ = offset_count_ = 0;
  has_rows_ = false;
}

std::string_view ChangeBatch::keep(std::string_view bytes) {
  if (bytes.empty()) {
    return "";
  }
  byte_count_ += bytes.size();
  auto* copy = static_cast<char*>(bytes_.allocate(bytes.size(), 1));
  return {copy, bytes.copy(copy, bytes.size())};
}

}  // namespace binwake
