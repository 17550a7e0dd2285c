#include "source/cascade/leveldb_files.h"

#include <leveldb/env.h>
#include <unistd.h>

#include <memory>

#include "base/error.h"
#include "base/file.h"

namespace binwake::cascade {
namespace {

using leveldb::Slice;

class UnmappedFile final : public leveldb::RandomAccessFile {
 public:
  explicit UnmappedFile(File file) : file_(std::move(file)) {}

  leveldb::Status Read(uint64_t offset, size_t size, Slice* result, char* scratch) const override {
    const ssize_t count = pread(file_.descriptor(), scratch, size, static_cast<off_t>(offset));
    *result = {scratch, count < 0 ? 0 : static_cast<size_t>(count)};
    return count < 0 ? leveldb::Status::IOError(system_message(errno)) : leveldb::Status::OK();
  }

 private:
  File file_;
};

class SyncedLog final : public leveldb::WritableFile {
 public:
  explicit SyncedLog(leveldb::WritableFile* file) : file_(file) {}
  ~SyncedLog() override { file_->Sync(); }

  leveldb::Status Append(const Slice& bytes) override { return file_->Append(bytes); }
  leveldb::Status Close() override { return file_->Sync(); }
  leveldb::Status Flush() override { return file_->Flush(); }
  leveldb::Status Sync() override { return file_->Sync(); }

 private:
  std::unique_ptr<leveldb::WritableFile> file_;
};

class IndexFiles final : public leveldb::EnvWrapper {
 public:
  IndexFiles() : EnvWrapper(leveldb::Env::Default()) {}

  leveldb::Status NewRandomAccessFile(const std::string& path,
                                      leveldb::RandomAccessFile** file) override {
    try {
      *file = new UnmappedFile(File::open_to_read(path));
      return leveldb::Status::OK();
    } catch (const Error& error) {
      *file = nullptr;
      return leveldb::Status::IOError(error.what());
    }
  }

  leveldb::Status NewWritableFile(const std::string& path, leveldb::WritableFile** file) override {
    leveldb::Status status = target()->NewWritableFile(path, file);
    if (status.ok() && path.ends_with(".log")) {
      *file = new SyncedLog(*file);
    }
    return status;
  }
};

}  // namespace

leveldb::Env& leveldb_files() {
  static IndexFiles files;
  return files;
}

}  // namespace binwake::cascade
