#pragma once

#include <string>
#include <string_view>

namespace binwake {

// Each returns the digest's bytes.
std::string sha1(std::string_view bytes);
std::string sha256(std::string_view bytes);
// `algorithm` is Java's name, such as SHA-256. Throws Error if OpenSSL lacks it.
std::string named_digest(const std::string& algorithm, std::string_view bytes);
std::string hmac_sha256(std::string_view key, std::string_view bytes);
// Slow on purpose, so that the result is of little help in guessing `secret`.
std::string pbkdf2_sha256(std::string_view secret, std::string_view nonce, int iterations);

}  // namespace binwake
