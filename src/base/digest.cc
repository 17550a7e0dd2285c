#include "base/digest.h"

#include <openssl/hmac.h>

#include "base/error.h"

namespace binwake {
namespace {

std::string digest(const EVP_MD* kind, std::string_view bytes) {
  std::string out(static_cast<size_t>(EVP_MD_get_size(kind)), '\0');
  if (EVP_Digest(bytes.data(), bytes.size(), reinterpret_cast<unsigned char*>(out.data()), nullptr,
                 kind, nullptr) != 1) {
    throw Error("OpenSSL does not compute {}. Check its configuration", EVP_MD_get0_name(kind));
  }
  return out;
}

}  // namespace

std::string sha1(std::string_view bytes) {
  return digest(EVP_sha1(), bytes);
}

std::string sha256(std::string_view bytes) {
  return digest(EVP_sha256(), bytes);
}

std::string named_digest(const std::string& algorithm, std::string_view bytes) {
  const EVP_MD* kind = EVP_get_digestbyname(algorithm == "SHA" ? "SHA1" : algorithm.c_str());
  if (kind == nullptr) {
    throw Error("{} is no digest that OpenSSL knows. Use one such as SHA-256", algorithm);
  }
  return digest(kind, bytes);
}

std::string hmac_sha256(std::string_view key, std::string_view bytes) {
  std::string out(static_cast<size_t>(EVP_MD_get_size(EVP_sha256())), '\0');
  if (HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()),
           reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(),
           reinterpret_cast<unsigned char*>(out.data()), nullptr) == nullptr) {
    throw Error("OpenSSL does not compute HMAC-SHA256. Check its configuration");
  }
  return out;
}

std::string pbkdf2_sha256(std::string_view secret, std::string_view nonce, int iterations) {
  std::string out(static_cast<size_t>(EVP_MD_get_size(EVP_sha256())), '\0');
  if (PKCS5_PBKDF2_HMAC(secret.data(), static_cast<int>(secret.size()),
                        reinterpret_cast<const unsigned char*>(nonce.data()),
                        static_cast<int>(nonce.size()), iterations, EVP_sha256(),
                        static_cast<int>(out.size()),
                        reinterpret_cast<unsigned char*>(out.data())) != 1) {
    throw Error("OpenSSL does not compute PBKDF2. Check its configuration");
  }
  return out;
}

}  // namespace binwake
