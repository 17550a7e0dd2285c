#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace binwake::config {

// The contents of a Java key store, in PEM.
struct KeyStore {
  // The first private key, unencrypted, and then its chain. Empty if there is no key.
  std::string identity;
  // Every certificate.
  std::string certificates;
};

struct StorePasswords {
  std::optional<std::string> store;
  // Absent where no key is wanted.
  std::optional<std::string> key;
};

// Reads JKS or PKCS12, whichever the bytes are. Throws UsageError, with a clause that follows the
// file's name.
KeyStore read_key_store(std::string_view bytes, const StorePasswords& passwords);

// Keeps in-memory files open.
using OpenFiles = std::vector<std::shared_ptr<void>>;

// Returns the path of a PEM file: `path` itself, or an in-memory conversion of a JKS or PKCS12
// store. Throws UsageError, with a clause that follows the setting's name.
std::string open_key_store(const std::string& path, const StorePasswords& passwords,
                           OpenFiles& files);

// Rewraps PEM text. Java accepts it on one line, but OpenSSL needs each marker on its own line.
std::string pem_lines(std::string_view text);
// Returns the path of an in-memory file that holds `pem`.
std::string pem_file(const std::string& pem, OpenFiles& files);

}  // namespace binwake::config
