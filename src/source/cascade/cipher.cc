#include "source/cascade/cipher.h"

#include <openssl/evp.h>
#include <openssl/rand.h>

#include <memory>

#include "base/error.h"

namespace binwake::cascade {
namespace {

constexpr int kKeyBytes = 32;
constexpr int kTagBytes = 16;

unsigned char* writable(std::string& bytes) {
  return reinterpret_cast<unsigned char*>(bytes.data());
}

const unsigned char* readable(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

void require_success(bool has_worked) {
  if (!has_worked) {
    throw DeliveryError(
        "OpenSSL cannot run AES-128-SIV on the cascade index. Check its configuration");
  }
}

// `tag` is written when encrypting, and checked when decrypting.
std::string run_cipher(const std::string& key, bool encrypts, std::string_view in,
                       std::string& tag) {
  static const EVP_CIPHER* const kind = EVP_CIPHER_fetch(nullptr, "AES-128-SIV", nullptr);
  const std::unique_ptr<EVP_CIPHER_CTX, void (*)(EVP_CIPHER_CTX*)> owner(EVP_CIPHER_CTX_new(),
                                                                         EVP_CIPHER_CTX_free);
  EVP_CIPHER_CTX* context = owner.get();
  std::string out(in.size(), '\0');
  int size = 0;
  require_success(
      EVP_CipherInit_ex(context, kind, nullptr, readable(key), nullptr, encrypts ? 1 : 0) == 1 &&
      (encrypts ||
       EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_TAG, kTagBytes, tag.data()) > 0) &&
      EVP_CipherUpdate(context, writable(out), &size, readable(in), static_cast<int>(in.size())) ==
          1 &&
      EVP_CipherFinal_ex(context, nullptr, &size) == 1 &&
      (!encrypts ||
       EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, kTagBytes, tag.data()) > 0));
  return out;
}

}  // namespace

Cipher::Cipher(const std::string& password, const std::string& salt) : key_(kKeyBytes, '\0') {
  constexpr int kIterations = 200'000;
  require_success(password.empty() ? RAND_bytes(writable(key_), kKeyBytes) == 1
                                   : PKCS5_PBKDF2_HMAC(
                                         password.data(), static_cast<int>(password.size()),
                                         readable(salt), static_cast<int>(salt.size()), kIterations,
                                         EVP_sha256(), kKeyBytes, writable(key_)) == 1);
}

// OpenSSL takes no empty text, so each gets a first byte.
std::string Cipher::encrypt(std::string_view plain) const {
  std::string tag(kTagBytes, '\0');
  const std::string text = run_cipher(key_, true, ' ' + std::string(plain), tag);
  return tag + text;
}

std::string Cipher::decrypt(std::string_view encrypted) const {
  std::string tag(encrypted.substr(0, kTagBytes));
  return run_cipher(key_, false, encrypted.substr(kTagBytes), tag).substr(1);
}

}  // namespace binwake::cascade
