#include "source/cascade/versioned_store.h"

#include <leveldb/db.h>
#include <leveldb/write_batch.h>

#include <random>
#include <ranges>

#include "base/file.h"
#include "source/cascade/leveldb_files.h"
#include "source/cascade/value_codec.h"

namespace binwake::cascade {
namespace {

constexpr uint64_t kStoreVersion = 1;
// Holds the version, and then sequence_, next_, floor_ and abandoned_.
constexpr std::string_view kHeaderKey = "H";
// Followed by a discarded prefix. Holds the sequence number from which on that is garbage.
constexpr std::string_view kGarbagePrefix = "G";
// Followed by the number of a block's last change. Holds the first's, and then an entry for each.
constexpr std::string_view kUndoPrefix = "U";

leveldb::Slice slice_of(std::string_view bytes) {
  return {bytes.data(), bytes.size()};
}

std::string_view view_of(const leveldb::Slice& slice) {
  return {slice.data(), slice.size()};
}

std::string with_number(std::string_view prefix, uint64_t number) {
  std::string bytes(prefix);
  append_number(bytes, number);
  return bytes;
}

uint64_t number_in(std::string_view bytes) {
  Cursor in(bytes);
  return take_number(in);
}

leveldb::Options store_options() {
  leveldb::Options options;
  options.env = &leveldb_files();
  options.paranoid_checks = true;
  options.write_buffer_size = size_t{32} << 20;
  options.max_file_size = size_t{16} << 20;
  options.max_open_files = 100;
  return options;
}

std::filesystem::path path_of(const std::filesystem::path& folder, uint64_t id) {
  return folder / fmt::format("{:x}", id);
}

}  // namespace

struct VersionedStore::Database {
  std::filesystem::path path;
  std::unique_ptr<leveldb::DB> handle;
  leveldb::WriteBatch batch;
  leveldb::ReadOptions reading;

  void check(const leveldb::Status& status) const {
    if (!status.ok()) {
      throw DeliveryError(
          "cannot use the cascade index in {}: {}. Check that its disk has room and can be "
          "written, or remove that folder to have the index rebuilt",
          path.string(), status.ToString());
    }
  }
};

VersionedStore::VersionedStore(std::filesystem::path path, uint64_t id)
    : path_(std::move(path)), id_(id), database_(std::make_unique<Database>()) {
  database_->path = path_;
  database_->reading.verify_checksums = true;
}

VersionedStore::~VersionedStore() = default;

bool VersionedStore::try_open(bool creates) {
  leveldb::Options options = store_options();
  options.create_if_missing = creates;
  leveldb::DB* opened = nullptr;
  const leveldb::Status status = leveldb::DB::Open(options, path_.string(), &opened);
  database_->handle.reset(opened);
  if (creates) {
    database_->check(status);
  }
  return status.ok();
}

std::unique_ptr<VersionedStore> VersionedStore::create(const std::filesystem::path& folder) {
  // JSON keeps a number of this size exact in any reader.
  constexpr uint64_t kIdMax = uint64_t{1} << 52;
  remove_all(folder);
  std::random_device device;
  const uint64_t id = std::uniform_int_distribution<uint64_t>(1, kIdMax)(device);
  std::error_code error = create_durable_folders(path_of(folder, id));
  std::filesystem::permissions(folder, std::filesystem::perms::owner_all, error);
  std::unique_ptr<VersionedStore> store(new VersionedStore(path_of(folder, id), id));
  std::ignore = store->try_open(true);
  store->flush(true);
  return store;
}

std::unique_ptr<VersionedStore> VersionedStore::open(const std::filesystem::path& folder,
                                                     uint64_t id, uint64_t sequence) {
  std::unique_ptr<VersionedStore> store(new VersionedStore(path_of(folder, id), id));
  std::error_code error;
  if (!std::filesystem::exists(store->path_, error) || !store->try_open(false)) {
    return nullptr;
  }
  const std::string header = store->get(kHeaderKey).value_or("");
  Cursor in(header);
  if (in.empty() || take_number(in) != kStoreVersion) {
    return nullptr;
  }
  for (uint64_t* field : {&store->sequence_, &store->next_, &store->floor_, &store->abandoned_}) {
    *field = take_number(in);
  }
  const bool is_in_log = sequence > std::max(store->floor_, store->abandoned_);
  if (sequence > store->sequence_ || (sequence != store->floor_ && !is_in_log)) {
    return nullptr;
  }
  store->roll_back(sequence);
  store->trim_undo_log(sequence);
  store->abandoned_ = store->next_ - 1;
  store->committed_ = {sequence, sequence};
  store->synced_ = sequence;
  store->flush(true);
  return store;
}

bool VersionedStore::remove_all(const std::filesystem::path& folder) {
  std::error_code error;
  bool has_any = false;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    has_any = true;
    leveldb::DestroyDB(entry.path().string(), store_options());
  }
  std::filesystem::remove(folder, error);
  return has_any;
}

void VersionedStore::put(std::string_view key, std::string_view value,
                         std::optional<std::string_view> old, size_t group_size) {
  unwritten_.add(key, group_size, value);
  log_undo(key, old);
}

void VersionedStore::erase(std::string_view key, std::string_view old, size_t group_size) {
  unwritten_.add(key, group_size, std::nullopt);
  log_undo(key, old);
}

void VersionedStore::discard_prefix(std::string_view prefix) {
  put(std::string(kGarbagePrefix).append(prefix), with_number("", next_));
}

void VersionedStore::log_undo(std::string_view key, std::optional<std::string_view> old) {
  constexpr size_t kBatchBytes = size_t{4} << 20;
  if (undo_count_++ == 0) {
    append_number(undo_, next_);
  }
  append_sized(undo_, key);
  undo_.push_back(old ? '\1' : '\0');
  if (old) {
    append_sized(undo_, *old);
  }
  sequence_ = next_++;
  if (unwritten_.byte_count() >= kBatchBytes) {
    flush();
  }
}

void VersionedStore::flush(bool syncs) {
  leveldb::WriteBatch& batch = database_->batch;
  unwritten_.drain([&](std::string_view key, std::optional<std::string_view> value) {
    value ? batch.Put(slice_of(key), slice_of(*value)) : batch.Delete(slice_of(key));
  });
  if (std::exchange(undo_count_, 0) > 0) {
    batch.Put(with_number(kUndoPrefix, sequence_), undo_);
    undo_.clear();
  }
  std::string header;
  for (const uint64_t field : {kStoreVersion, sequence_, next_, floor_, abandoned_}) {
    append_number(header, field);
  }
  batch.Put(slice_of(kHeaderKey), header);
  leveldb::WriteOptions writing;
  writing.sync = syncs;
  database_->check(database_->handle->Write(writing, &batch));
  batch.Clear();
}

std::optional<std::string> VersionedStore::get(std::string_view key) {
  if (undo_count_ > 0) {
    flush();
  }
  std::string value;
  const leveldb::Status status = database_->handle->Get(database_->reading, slice_of(key), &value);
  if (status.IsNotFound()) {
    return std::nullopt;
  }
  database_->check(status);
  return value;
}

std::vector<VersionedStore::Entry> VersionedStore::scan(std::string_view prefix,
                                                        std::string_view after, size_t limit) {
  if (undo_count_ > 0) {
    flush();
  }
  return scan_written(prefix, after, limit);
}

std::vector<VersionedStore::Entry> VersionedStore::scan_group(std::string_view group,
                                                              std::string_view after,
                                                              size_t limit) {
  return unwritten_.may_have(group) ? scan(group, after, limit) : scan_written(group, after, limit);
}

std::vector<VersionedStore::Entry> VersionedStore::scan_written(std::string_view prefix,
                                                                std::string_view after,
                                                                size_t limit) {
  const std::unique_ptr<leveldb::Iterator> each(database_->handle->NewIterator(database_->reading));
  std::vector<Entry> entries;
  each->Seek(slice_of(std::max(prefix, after)));
  for (; each->Valid() && view_of(each->key()).starts_with(prefix); each->Next()) {
    if (view_of(each->key()) != after) {
      entries.push_back({each->key().ToString(), each->value().ToString()});
    }
    if (entries.size() == limit) {
      break;
    }
  }
  database_->check(each->status());
  return entries;
}

void VersionedStore::roll_back(uint64_t sequence) {
  flush();
  const std::unique_ptr<leveldb::Iterator> each(database_->handle->NewIterator(database_->reading));
  const std::string kept = with_number(kUndoPrefix, sequence);
  leveldb::WriteBatch& batch = database_->batch;
  each->Seek(with_number(kUndoPrefix, sequence_));
  while (sequence_ > sequence) {
    if (!each->Valid() || view_of(each->key()) != with_number(kUndoPrefix, sequence_)) {
      database_->check(leveldb::Status::Corruption("its undo log has a gap"));
    }
    const std::string_view block = view_of(each->value());
    Cursor in(block);
    const uint64_t first = take_number(in);
    std::vector<std::pair<std::string_view, std::optional<std::string_view>>> undone;
    for (uint64_t number = first; !in.empty(); ++number) {
      const std::string_view key = take_sized(in);
      const auto old = in.u8() != 0 ? std::optional(take_sized(in)) : std::nullopt;
      if (number > sequence) {
        undone.emplace_back(key, old);
      } else if (number == sequence) {
        batch.Put(kept, slice_of(block.substr(0, block.size() - in.rest().size())));
      }
    }
    for (const auto& [key, old] : std::views::reverse(undone)) {
      old ? batch.Put(slice_of(key), slice_of(*old)) : batch.Delete(slice_of(key));
    }
    batch.Delete(each->key());
    // The header names the last block that is left, should this be cut short.
    each->Prev();
    const bool has_more = each->Valid() && view_of(each->key()) > kept;
    sequence_ = has_more ? number_in(view_of(each->key()).substr(kUndoPrefix.size())) : sequence;
    database_->check(each->status());
    flush();
  }
}

void VersionedStore::commit(uint64_t sequence) {
  if (sequence == floor_ && collected_until_.empty()) {
    return;
  }
  // The last checkpoint may not have arrived, so the one before it has to stay in reach.
  trim_undo_log(std::exchange(committed_, {committed_.second, sequence}).first);
  collect_garbage();
  flush(synced_ < sequence);
  synced_ = synced_ < sequence ? sequence_ : synced_;
}

void VersionedStore::trim_undo_log(uint64_t floor) {
  const std::unique_ptr<leveldb::Iterator> each(database_->handle->NewIterator(database_->reading));
  const std::string last = with_number(kUndoPrefix, floor);
  each->Seek(with_number(kUndoPrefix, floor_));
  for (; each->Valid() && view_of(each->key()) <= last; each->Next()) {
    database_->batch.Delete(each->key());
  }
  database_->check(each->status());
  floor_ = std::max(floor_, floor);
}

void VersionedStore::collect_garbage() {
  constexpr size_t kKeysPerCommit = 50'000;
  size_t budget = kKeysPerCommit;
  for (const Entry& discarded : scan(kGarbagePrefix, "", kKeysPerCommit / 10)) {
    if (number_in(discarded.value) > floor_) {
      continue;
    }
    const std::string prefix = discarded.key.substr(kGarbagePrefix.size());
    const std::vector<Entry> entries =
        scan(prefix, collected_until_.starts_with(prefix) ? collected_until_ : "", budget);
    for (const Entry& entry : entries) {
      database_->batch.Delete(entry.key);
    }
    budget -= entries.size();
    if (budget == 0) {
      collected_until_ = entries.back().key;
      return;
    }
    database_->batch.Delete(discarded.key);
  }
  collected_until_.clear();
}

}  // namespace binwake::cascade
