#include "base/file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <vector>

#include "base/error.h"

namespace binwake {
namespace {

void require(bool has_succeeded, std::string_view action, const std::string& name) {
  if (!has_succeeded) {
    throw Error("cannot {} {}: {}", action, name, system_message(errno));
  }
}

bool take_lock_if_free(int descriptor, int kind, const std::string& name) {
  if (flock(descriptor, kind | LOCK_NB) == 0) {
    return true;
  }
  if (errno != EWOULDBLOCK) {
    throw Error("cannot lock {}: {}. Keep it on a file system that has locks", name,
                system_message(errno));
  }
  return false;
}

}  // namespace

File::File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {
  require(descriptor_ >= 0, "open", name_);
}

File::~File() {
  if (descriptor_ >= 0) {
    close(descriptor_);
  }
}

File File::open_to_read(const std::string& path) {
  return {open(path.c_str(), O_RDONLY | O_CLOEXEC), path};
}

File File::open_to_write(const std::string& path) {
  return {open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600), path};
}

File File::anonymous(const std::string& folder) {
  std::string path = folder + "/binwake-XXXXXX";
  File file(mkostemp(path.data(), O_CLOEXEC), "a temporary file in " + folder);
  unlink(path.c_str());
  return file;
}

File File::in_memory(std::string_view content) {
  File file(memfd_create("binwake", MFD_CLOEXEC), "a file in memory");
  file.write(content);
  return file;
}

File File::duplicate(int descriptor) {
  return {fcntl(descriptor, F_DUPFD_CLOEXEC, 0), "one more file descriptor"};
}

void File::read(Buffer& out, size_t count) {
  // In steps, so that a wrong count takes no more memory than the file has bytes.
  constexpr size_t kStep = size_t{1} << 20;
  while (count > 0) {
    const size_t step = std::min(count, kStep);
    char* room = out.reserve(step);
    const ssize_t got = ::read(descriptor_, room, step);
    if (got == 0) {
      return;
    }
    if (got > 0) {
      out.commit(room + got);
      count -= static_cast<size_t>(got);
    } else {
      require(errno == EINTR, "read", name_);
    }
  }
}

void File::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(static_cast<size_t>(written));
    } else {
      require(errno == EINTR, "write", name_);
    }
  }
}

void File::seek(uint64_t offset) {
  require(lseek(descriptor_, static_cast<off_t>(offset), SEEK_SET) >= 0, "seek in", name_);
}

uint64_t File::size() const {
  struct stat status{};
  require(fstat(descriptor_, &status) == 0, "read", name_);
  return static_cast<uint64_t>(status.st_size);
}

void File::truncate(uint64_t size) {
  require(ftruncate(descriptor_, static_cast<off_t>(size)) == 0, "write", name_);
}

void File::sync() {
  require(fsync(descriptor_) == 0, "write", name_);
}

void File::lock() const {
  while (flock(descriptor_, LOCK_EX) != 0) {
    require(errno == EINTR, "lock", name_);
  }
}

std::string File::own_path() const {
  return fmt::format("/proc/self/fd/{}", descriptor_);
}

bool File::try_lock() const {
  return take_lock_if_free(descriptor_, LOCK_EX, name_);
}

bool File::try_lock_shared() const {
  return take_lock_if_free(descriptor_, LOCK_SH, name_);
}

std::string read_small_file(const std::string& path, size_t bytes_max) {
  Buffer content;
  try {
    File::open_to_read(path).read(content, bytes_max + 1);
  } catch (const Error& error) {
    throw UsageError("{}. Check the path.", error.what());
  }
  if (content.size() > bytes_max) {
    throw UsageError("{} is larger than the limit of {} bytes. Check that it is the right file.",
                     path, bytes_max);
  }
  return content.str();
}

void sync_folder(const std::filesystem::path& folder) {
  if (const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
      descriptor >= 0) {
    fsync(descriptor);
    close(descriptor);
  }
}

std::error_code create_durable_folders(const std::filesystem::path& folder) {
  std::error_code error;
  std::vector<std::filesystem::path> parents_of_new;
  for (std::filesystem::path each = std::filesystem::absolute(folder, error);
       each.has_relative_path() && !std::filesystem::exists(each, error);
       each = each.parent_path()) {
    parents_of_new.push_back(each.parent_path());
  }
  std::filesystem::create_directories(folder, error);
  for (const std::filesystem::path& parent : parents_of_new) {
    sync_folder(parent);
  }
  return error;
}

}  // namespace binwake
