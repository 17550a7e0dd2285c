#include "config/connect/key_stores.h"

#include <mutex>

#include "base/digest.h"
#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "config/connect/config_files.h"
#include "config/key_store.h"

namespace binwake::config {
namespace {

// Equal stores share one file, and so one path, so that client settings compare equal.
std::shared_ptr<File> shared_memory_file(const std::string& pem) {
  static std::mutex mutex;
  static std::map<std::string, std::weak_ptr<File>> by_digest;
  const std::scoped_lock lock(mutex);
  std::weak_ptr<File>& known = by_digest[sha256(pem)];
  std::shared_ptr<File> file = known.lock();
  if (!file) {
    known = file = std::make_shared<File>(File::in_memory(pem));
  }
  return file;
}

std::string read_store(Reader& reader, const std::string& key, const StorePasswords& passwords,
                       OpenFiles& files) {
  std::string path = path_of_location(reader.text(key).value_or(""));
  if (path.empty() || !reader.may_open(key, path)) {
    return "";
  }
  std::string lead = "cannot be used:";
  try {
    const std::string bytes = read_small_file(path, kConfigBytesMax);
    if (is_pem(bytes)) {
      return path;
    }
    lead = fmt::format("names {}, which", path);
    const KeyStore store = read_key_store(bytes, passwords);
    const std::string& pem = passwords.key ? store.identity : store.certificates;
    if (pem.empty()) {
      throw UsageError("has no {}. Check that it is the right store",
                       passwords.key ? "private key" : "certificate");
    }
    return pem_file(pem, files);
  } catch (const UsageError& failure) {
    reader.error(key, fmt::format("{} {}", lead, failure.what()));
    return "";
  }
}

}  // namespace

std::string read_trust_store(Reader& reader, const std::string& key,
                             const std::string& password_key, OpenFiles& files) {
  return read_store(reader, key, {reader.text(password_key)}, files);
}

std::string read_identity_store(Reader& reader, const std::string& key,
                                const std::string& password_key,
                                const std::string& key_password_key, OpenFiles& files) {
  const std::optional<std::string> password = reader.text(password_key);
  return read_store(reader, key,
                    {password, reader.text(key_password_key).value_or(password.value_or(""))},
                    files);
}

std::string pem_lines(std::string_view text) {
  constexpr std::string_view kMark = "-----";
  std::string lines;
  for (bool in_marker = false; !text.empty(); in_marker = !in_marker) {
    const std::string_view part = text.substr(0, text.find(kMark));
    text.remove_prefix(std::min(part.size() + kMark.size(), text.size()));
    if (in_marker) {
      lines += fmt::format("{0}{1}{0}\n", kMark, part);
      continue;
    }
    std::string body(part);
    std::erase_if(body, is_space);
    constexpr size_t kLineLength = 64;
    for (size_t i = 0; i < body.size(); i += kLineLength) {
      lines += body.substr(i, kLineLength) + '\n';
    }
  }
  return lines;
}

std::string pem_file(const std::string& pem, OpenFiles& files) {
  const std::shared_ptr<File> file = shared_memory_file(pem);
  files.push_back(file);
  return file->own_path();
}

void add_stores_to_connection(const Reader& reader,
                              const std::function<std::string(const std::string&)>& key_of,
                              Connection& connection) {
  const auto value = [&](const std::string& name) { return reader.unresolved(key_of(name)); };
  connection.authorities = value("truststore.location") + '\n' + value("truststore.certificates");
  if (value("keystore.location").empty() && value("keystore.key").empty()) {
    return;
  }
  reader.add_local_credential(connection, key_of("keystore.location"));
  for (const char* name : {"keystore.password", "keystore.key", "key.password"}) {
    reader.add_credential(connection, key_of(name));
  }
}

std::string path_of_location(std::string_view location) {
  for (const std::string_view scheme : {"file://", "file:"}) {
    if (location.starts_with(scheme)) {
      return std::string(location.substr(scheme.size()));
    }
  }
  return std::string(location);
}

}  // namespace binwake::config
