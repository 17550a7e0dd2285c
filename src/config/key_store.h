#pragma once

#include <optional>
#include <string>
#include <string_view>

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

bool is_pem(std::string_view bytes);

// Reads JKS or PKCS12, whichever the bytes are. Throws UsageError, with a clause that follows the
// file's name.
KeyStore read_key_store(std::string_view bytes, const StorePasswords& passwords);

}  // namespace binwake::config
