#include "source/stream/spool.h"

#include <cstring>

#include "base/cursor.h"

namespace binwake::stream {
namespace {

// The header before each event's body.
struct Entry {
  uint64_t offset;
  uint32_t epoch_seconds;
  uint32_t server_id;
  uint32_t body_size;
  uint16_t type;
  uint16_t flags;

  static Entry read(std::string_view bytes) {
    Entry entry{};
    std::memcpy(&entry, Cursor(bytes).bytes(sizeof(Entry)).data(), sizeof(Entry));
    return entry;
  }

  [[nodiscard]] binlog::Event with(std::string_view body) const {
    return {.type = static_cast<binlog::EventType>(type),
            .flags = flags,
            .epoch_seconds = epoch_seconds,
            .server_id = server_id,
            .offset = offset,
            .body = body};
  }
};

}  // namespace

void Spool::append(const binlog::Event& event) {
  const Entry entry{event.offset,
                    event.epoch_seconds,
                    event.server_id,
                    static_cast<uint32_t>(event.body.size()),
                    static_cast<uint16_t>(event.type),
                    event.flags};
  memory_.append({reinterpret_cast<const char*>(&entry), sizeof(entry)});
  if (memory_.size() + event.body.size() <= memory_bytes_max_) {
    memory_.append(event.body);
  } else {
    spill(event.body);
  }
}

void Spool::spill(std::string_view extra) {
  try {
    if (!file_) {
      file_ = File::anonymous(folder_);
    }
    file_->seek(file_bytes_);
    file_->write(memory_.view());
    file_->write(extra);
  } catch (const Error& error) {
    throw Error(
        "a transaction is too large for memory, and {}. Make room there, or set TMPDIR to a folder "
        "that has it",
        error.message());
  }
  file_bytes_ += memory_.size() + extra.size();
  memory_.clear();
}

void Spool::truncate(uint64_t size) {
  if (size >= file_bytes_) {
    memory_.truncate(size - file_bytes_);
    return;
  }
  memory_.clear();
  file_bytes_ = size;
  if (size == 0) {
    file_.reset();
  }
}

void Spool::shrink() {
  constexpr size_t kParkedBytesMax = size_t{256} << 10;
  if (memory_.size() > kParkedBytesMax) {
    spill({});
  }
  Buffer tight;
  tight.append(memory_.view());
  memory_ = std::move(tight);
}

void Spool::replay(const std::function<void(const binlog::Event&)>& consume) {
  if (file_) {
    file_->seek(0);
    Buffer bytes;
    for (uint64_t done = 0; done < file_bytes_; done += bytes.size()) {
      bytes.clear();
      file_->read(bytes, sizeof(Entry));
      const Entry entry = Entry::read(bytes.view());
      file_->read(bytes, entry.body_size);
      consume(entry.with(Cursor(bytes.view(sizeof(Entry))).bytes(entry.body_size)));
    }
  }
  for (Cursor in(memory_.view()); !in.empty();) {
    const Entry entry = Entry::read(in.bytes(sizeof(Entry)));
    consume(entry.with(in.bytes(entry.body_size)));
  }
}

}  // namespace binwake::stream
