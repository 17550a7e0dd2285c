#include "state/offset_file.h"

#include <sys/stat.h>
#include <unistd.h>

#include <bit>
#include <map>
#include <tuple>
#include <vector>

#include "base/cursor.h"
#include "base/error.h"
#include "base/file.h"
#include "model/setting_ids.h"

namespace binwake::state {
namespace {

using namespace std::string_view_literals;
namespace fs = std::filesystem;

// A HashMap<byte[], byte[]>, as Java serializes it.
using JavaMap = std::map<std::optional<std::string>, std::optional<std::string>>;

// The stream header, and the class descriptor with its two fields.
constexpr std::string_view kMapHead =
    "\xAC\xED\x00\x05sr\x00\x11java.util.HashMap\x05\x07\xDA\xC1\xC3\x16\x60\xD1\x03\x00\x02"
    "F\x00\x0AloadFactorI\x00\x09thresholdxp"sv;
constexpr std::string_view kLoadFactor = "\x3F\x40\x00\x00"sv;
constexpr std::string_view kCounts = "w\x08";
// The class descriptor of byte[]: in full at its first use, and as a reference later.
constexpr std::string_view kArrayClass =
    "r\x00\x02[B\xAC\xF3\x17\xF8\x06\x08\x54\xE0\x02\x00\x00xp"sv;
constexpr std::string_view kSameClass = "q\x00\x7E\x00\x02"sv;
constexpr uint64_t kFirstArrayHandle = 0x7E0003;
constexpr char kNull = 'p';
constexpr char kReference = 'q';
constexpr char kArray = 'u';
constexpr std::string_view kEnd = "x";

void expect(Cursor& in, std::string_view bytes) {
  if (in.bytes(bytes.size()) != bytes) {
    throw Error("this is no serialized map of byte arrays");
  }
}

std::optional<std::string> take_array(Cursor& in, std::vector<std::string_view>& seen) {
  if (in.rest().starts_with(kNull)) {
    in.skip(1);
    return std::nullopt;
  }
  if (in.rest().starts_with(kReference)) {
    in.skip(1);
    const uint64_t index = in.big(4) - kFirstArrayHandle;
    if (index >= seen.size()) {
      throw Error("it refers to an array that it does not have");
    }
    return std::string(seen[index]);
  }
  expect(in, {&kArray, 1});
  expect(in, seen.empty() ? kArrayClass : kSameClass);
  return std::string(seen.emplace_back(in.bytes(in.big(4))));
}

void append_int(std::string& out, size_t value) {
  for (int shift = 24; shift >= 0; shift -= 8) {
    out += static_cast<char>(value >> shift);
  }
}

JavaMap read_java_map(std::string_view bytes) {
  Cursor in(bytes);
  expect(in, kMapHead);
  in.skip(kLoadFactor.size() + 4);
  expect(in, kCounts);
  in.skip(4);
  JavaMap map;
  std::vector<std::string_view> seen;
  for (uint64_t entries = in.big(4); entries > 0; --entries) {
    const std::optional<std::string> key = take_array(in, seen);
    map[key] = take_array(in, seen);
  }
  expect(in, kEnd);
  return map;
}

std::string write_java_map(const JavaMap& map) {
  const size_t buckets = std::bit_ceil((2 * map.size()) + 16);
  std::string out = std::string(kMapHead).append(kLoadFactor);
  append_int(out, buckets / 4 * 3);
  out += kCounts;
  append_int(out, buckets);
  append_int(out, map.size());
  std::string_view array_class = kArrayClass;
  for (const auto& [key, value] : map) {
    for (const std::optional<std::string>* each : {&key, &value}) {
      out += *each ? kArray : kNull;
      if (*each) {
        out += std::exchange(array_class, kSameClass);
        append_int(out, (*each)->size());
        out += **each;
      }
    }
  }
  return out += kEnd;
}

JavaMap read_map(const fs::path& path) {
  constexpr size_t kBytesMax = size_t{64} << 20;
  std::error_code error;
  if (fs::status(path, error).type() == fs::file_type::not_found) {
    return {};
  }
  try {
    const std::string bytes = read_small_file(path, kBytesMax);
    return bytes.empty() ? JavaMap() : read_java_map(bytes);
  } catch (const UsageError& failure) {
    throw DeliveryError("{}", failure.message());
  } catch (const Error&) {
    // Connect would treat the file as empty, and snapshot again.
    throw DeliveryError(
        "{} is cut short, or is no offset file of Kafka Connect's. Restore it; or remove it, and "
        "give the offset with {}",
        path.string(), setting::kSetOffset);
  }
}

// Atomic: a crash leaves the old file or the new file. Keeps the owner, who may be Connect's user.
void replace_file(const fs::path& path, std::string_view content) {
  const std::string temporary_path = path.string() + ".new";
  File file = File::open_to_write(temporary_path);
  if (struct stat old{}; stat(path.c_str(), &old) == 0) {
    std::ignore = fchown(file.descriptor(), old.st_uid, old.st_gid);
    fchmod(file.descriptor(), old.st_mode);
  }
  file.truncate(0);
  file.write(content);
  file.sync();
  fs::rename(temporary_path, path);
  File::open_to_read(path.parent_path()).sync();
}

}  // namespace

std::optional<std::string> OffsetFile::load_offset(const std::string& key) {
  return read_map(path_)[key];
}

void OffsetFile::store_offset(const std::string& key, const std::string& value) {
  change(key, value);
}

void OffsetFile::erase_offset(const std::string& key) {
  change(key, std::nullopt);
}

void OffsetFile::change(const std::string& key, const std::optional<std::string>& value) {
  try {
    const fs::path path = fs::weakly_canonical(fs::absolute(path_));
    if (const std::error_code error = create_durable_folders(path.parent_path())) {
      throw std::system_error(error);
    }
    // Each connector that shares the file is a separate process.
    const File lock_file = File::open_to_write(path.string() + ".lock");
    lock_file.lock();
    JavaMap map = read_map(path);
    if (value) {
      map[key] = value;
    } else {
      map.erase(key);
    }
    replace_file(path, write_java_map(map));
  } catch (const DeliveryError&) {
    throw;
  } catch (const std::runtime_error& error) {
    throw DeliveryError("cannot store the offset in {}: {}. Its folder has to be writable",
                        path_.string(), error.what());
  }
}

}  // namespace binwake::state
