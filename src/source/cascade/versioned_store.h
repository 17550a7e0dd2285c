#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/noncopyable.h"
#include "source/cascade/write_buffer.h"

namespace binwake::cascade {

// An ordered key-value store on disk, which can go back to the state that a checkpoint names. Each
// change has a sequence number and an entry in an undo log. The store is synced before a checkpoint
// is stored, so after a crash it is ahead of the checkpoint, and never behind.
// Methods throw DeliveryError. Keys that start with an upper-case letter are the store's own.
class VersionedStore : NonCopyable {
 public:
  struct Entry {
    std::string key;
    std::string value;
  };

  // Each store has a folder inside `folder`. This removes those that no process has open.
  static std::unique_ptr<VersionedStore> create(const std::filesystem::path& folder);
  // Null if that store is missing, damaged or in use, or if it cannot go back to `sequence`.
  static std::unique_ptr<VersionedStore> open(const std::filesystem::path& folder, uint64_t id,
                                              uint64_t sequence);
  // Removes the stores that no process has open. Returns whether there were any.
  static bool remove_all(const std::filesystem::path& folder);
  ~VersionedStore();

  [[nodiscard]] uint64_t id() const { return id_; }
  // Of the last change.
  [[nodiscard]] uint64_t sequence() const { return sequence_; }
  // No earlier call has returned it, provided that a change follows each call.
  [[nodiscard]] uint64_t unique_number() const { return next_; }

  // These two read nothing, so the caller says what the key has held. For `scan_group`, the
  // key's first `group_size` bytes are its group.
  void put(std::string_view key, std::string_view value,
           std::optional<std::string_view> old = std::nullopt, size_t group_size = 0);
  void erase(std::string_view key, std::string_view old, size_t group_size = 0);
  // Removes keys that will never be read again, once no checkpoint needs them.
  void discard_prefix(std::string_view prefix);

  std::optional<std::string> get(std::string_view key);
  // Up to `limit` entries with the prefix, past the key `after`.
  std::vector<Entry> scan(std::string_view prefix, std::string_view after, size_t limit);
  // The same, and quicker, where each key with the prefix is written with that as its group.
  std::vector<Entry> scan_group(std::string_view group, std::string_view after, size_t limit);

  void roll_back(uint64_t sequence);
  // Call before a checkpoint with this sequence number is stored.
  void commit(uint64_t sequence);

 private:
  struct Database;

  VersionedStore(std::filesystem::path path, uint64_t id);
  [[nodiscard]] bool try_open(bool creates);
  void log_undo(std::string_view key, std::optional<std::string_view> old);
  std::vector<Entry> scan_written(std::string_view prefix, std::string_view after, size_t limit);
  void flush(bool syncs = false);
  void trim_undo_log(uint64_t floor);
  void collect_garbage();

  std::filesystem::path path_;
  uint64_t id_;
  std::unique_ptr<Database> database_;
  uint64_t sequence_ = 0;
  uint64_t next_ = 1;
  // The store can go back to `floor_`, and to any number past both it and `abandoned_`.
  uint64_t floor_ = 0;
  uint64_t abandoned_ = 0;
  uint64_t synced_ = 0;
  // The sequence numbers of the last two checkpoints, the older first.
  std::pair<uint64_t, uint64_t> committed_;
  WriteBuffer unwritten_;
  // The undo entries that are not yet written, and how many they are.
  std::string undo_;
  uint64_t undo_count_ = 0;
  std::string collected_until_;
};

}  // namespace binwake::cascade
