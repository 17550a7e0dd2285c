#pragma once

#include <memory>

#include "config/connect/reader.h"

namespace binwake::config {

using OpenFiles = std::vector<std::shared_ptr<void>>;

// Both return the path of a PEM file, or an empty string if `key` is not set. A JKS or PKCS12 store
// is converted to an in-memory PEM file, which `files` keeps open.

std::string read_trust_store(Reader& reader, const std::string& key,
                             const std::string& password_key, OpenFiles& files);
// An identity store has a private key and its chain. The key's password defaults to the store's.
std::string read_identity_store(Reader& reader, const std::string& key,
                                const std::string& password_key,
                                const std::string& key_password_key, OpenFiles& files);

// Rewraps PEM text. Java accepts it on one line, but OpenSSL needs each marker on its own line.
std::string pem_lines(std::string_view text);
// Returns the path of an in-memory file that holds `pem`. `files` keeps it open.
std::string pem_file(const std::string& pem, OpenFiles& files);

// Describes a Java client's stores in `connection`. `key_of` gives the whole key for a name such as
// `keystore.location`.
void add_stores_to_connection(const Reader& reader,
                              const std::function<std::string(const std::string&)>& key_of,
                              Connection& connection);

// The path in a `file:` URL, or else the text itself.
std::string path_of_location(std::string_view location);

}  // namespace binwake::config
