#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "base/buffer.h"

namespace binwake {

// An open file. Each failure throws an Error that names the file.
class File {
 public:
  static File open_to_read(const std::string& path);
  // Creates a missing file, with access for its owner only.
  static File open_to_write(const std::string& path);
  // An unnamed file in `folder`. It disappears when closed, and after a crash.
  static File anonymous(const std::string& folder);
  // An unnamed file in memory, for a library that accepts a secret only as a path.
  static File in_memory(std::string_view content);

  // A second descriptor for what `descriptor` has open.
  static File duplicate(int descriptor);

  File(File&& other) noexcept
      : descriptor_(std::exchange(other.descriptor_, -1)), name_(std::move(other.name_)) {}
  File& operator=(File&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    name_.swap(other.name_);
    return *this;
  }
  ~File();

  // Appends up to `count` bytes to `out`, fewer only at the end of the file.
  void read(Buffer& out, size_t count);
  void write(std::string_view bytes);
  void seek(uint64_t offset);
  [[nodiscard]] uint64_t size() const;
  void truncate(uint64_t size);
  // Makes what is written survive a crash of the machine.
  void sync();
  // Takes an exclusive lock until the file is closed. Returns false if another process holds a
  // lock.
  [[nodiscard]] bool try_lock() const;
  // Like `try_lock`, for a shared lock. Each kind of lock replaces the other.
  [[nodiscard]] bool try_lock_shared() const;
  // Waits for the exclusive lock.
  void lock() const;
  // A path by which this process can open the file again.
  [[nodiscard]] std::string own_path() const;
  [[nodiscard]] int descriptor() const { return descriptor_; }

 private:
  File(int descriptor, std::string name);

  int descriptor_;
  std::string name_;
};

// Throws UsageError if the file cannot be read or has more than `bytes_max` bytes.
std::string read_small_file(const std::string& path, size_t bytes_max);

// Makes a folder's entries survive a crash of the machine, which syncing a file does not. Does
// nothing if the folder is unreadable, or if its file system cannot sync folders.
void sync_folder(const std::filesystem::path& folder);

// Creates the folder and those above it, so that they survive a crash of the machine.
std::error_code create_durable_folders(const std::filesystem::path& folder);

}  // namespace binwake
