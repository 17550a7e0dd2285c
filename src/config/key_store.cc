#include "config/key_store.h"

#include <openssl/err.h>
#include <openssl/pkcs12.h>
#include <openssl/provider.h>

#include <map>
#include <memory>
#include <mutex>

#include "base/binary_text.h"
#include "base/cursor.h"
#include "base/digest.h"
#include "base/file.h"
#include "base/text.h"
#include "base/unicode.h"
#include "config/settings.h"

namespace binwake::config {
namespace {

constexpr std::string_view kJksMark = "\xFE\xED\xFE\xED";
constexpr std::string_view kJceksMark = "\xCE\xCE\xCE\xCE";
constexpr size_t kSha1Size = 20;

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

template <typename T>
Owned<T> from_der(T* (*read)(T**, const unsigned char**, long), void (*release)(T*),
                  std::string_view der) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(der.data());
  return {read(nullptr, &bytes, static_cast<long>(der.size())), release};
}

template <typename T>
std::string to_der(int (*write)(const T*, unsigned char**), const T* object) {
  std::string der(static_cast<size_t>(std::max(write(object, nullptr), 0)), '\0');
  auto* bytes = reinterpret_cast<unsigned char*>(der.data());
  write(object, &bytes);
  return der;
}

std::string pem_block(std::string_view label, std::string_view der) {
  Buffer text;
  append_base64(text, der);
  return pem_lines(fmt::format("-----BEGIN {0}-----{1}-----END {0}-----", label, text.view()));
}

std::string java_chars(std::string_view password) {
  std::string bytes;
  for (const char16_t unit : to_utf16(password)) {
    bytes += static_cast<char>(unit >> 8);
    bytes += static_cast<char>(unit);
  }
  return bytes;
}

// JKS hides a key under a stream of SHA-1 digests, which starts from a salt.
std::string decrypt_jks_key(std::string_view der, const std::string& password) {
  const auto info = from_der(d2i_X509_SIG, X509_SIG_free, der);
  if (!info) {
    throw Error("a key is not in DER");
  }
  const ASN1_OCTET_STRING* data = nullptr;
  X509_SIG_get0(info.get(), nullptr, &data);
  Cursor in({reinterpret_cast<const char*>(ASN1_STRING_get0_data(data)),
             static_cast<size_t>(ASN1_STRING_length(data))});
  const std::string secret = java_chars(password);
  std::string pad(in.bytes(kSha1Size));
  std::string key(in.bytes(in.rest().size() - kSha1Size));
  for (size_t i = 0; i < key.size(); ++i) {
    if (i % kSha1Size == 0) {
      pad = sha1(secret + pad);
    }
    key[i] = static_cast<char>(key[i] ^ pad[i % kSha1Size]);
  }
  if (sha1(secret + key) != in.rest()) {
    throw UsageError("has a key that its password does not open. Check ssl.key.password");
  }
  return pem_block("PRIVATE KEY", key);
}

KeyStore read_jks(std::string_view bytes, const StorePasswords& passwords) {
  constexpr uint64_t kKeyEntry = 1;
  constexpr size_t kDateSize = 8;
  const std::string_view body = Cursor(bytes).bytes(bytes.size() - kSha1Size);
  // As in Java, a store is read unchecked without its password.
  if (passwords.store && sha1(java_chars(*passwords.store) + "Mighty Aphrodite" +
                              std::string(body)) != bytes.substr(body.size())) {
    throw UsageError("does not open with its password, or is damaged. Check the password");
  }
  Cursor in(body);
  in.skip(kJksMark.size());
  const bool names_types = in.big(4) > 1;
  const auto take_certificate = [&] {
    in.skip(names_types ? in.big(2) : 0);
    return pem_block("CERTIFICATE", in.bytes(in.big(4)));
  };
  KeyStore store;
  for (uint64_t entries = in.big(4); entries > 0; --entries) {
    const uint64_t kind = in.big(4);
    in.skip(in.big(2) + kDateSize);
    if (kind != kKeyEntry) {
      store.certificates += take_certificate();
      continue;
    }
    const std::string_view key = in.bytes(in.big(4));
    std::string chain;
    for (uint64_t links = in.big(4); links > 0; --links) {
      chain += take_certificate();
    }
    store.certificates += chain;
    if (passwords.key && store.identity.empty()) {
      store.identity = decrypt_jks_key(key, *passwords.key) + chain;
    }
  }
  return store;
}

KeyStore read_pkcs12(std::string_view bytes, const StorePasswords& passwords) {
  const auto file = from_der(d2i_PKCS12, PKCS12_free, bytes);
  if (!file) {
    throw UsageError("is neither PEM, PKCS12 nor JKS. Check that it is the right file");
  }
  EVP_PKEY* key = nullptr;
  X509* leaf = nullptr;
  STACK_OF(X509)* others = nullptr;
  const auto parse = [&] {
    const char* password = passwords.store ? passwords.store->c_str() : nullptr;
    return PKCS12_parse(file.get(), password, &key, &leaf, &others) == 1;
  };
  // Java 8 wrote its stores with RC2.
  if (!parse() && !(OSSL_PROVIDER_try_load(nullptr, "legacy", 1) != nullptr && parse())) {
    throw UsageError("does not open {}. Check its password",
                     passwords.store ? "with its password" : "without a password");
  }
  KeyStore store;
  const auto take = [&](X509* certificate) {
    if (const Owned<X509> owned(certificate, X509_free); owned) {
      store.certificates += pem_block("CERTIFICATE", to_der(i2d_X509, certificate));
    }
  };
  take(leaf);
  while (sk_X509_num(others) > 0) {
    take(sk_X509_shift(others));
  }
  sk_X509_free(others);
  if (const Owned<EVP_PKEY> owned(key, EVP_PKEY_free); owned && passwords.key) {
    const Owned<PKCS8_PRIV_KEY_INFO> info(EVP_PKEY2PKCS8(key), PKCS8_PRIV_KEY_INFO_free);
    store.identity =
        pem_block("PRIVATE KEY", to_der(i2d_PKCS8_PRIV_KEY_INFO, info.get())) + store.certificates;
  }
  return store;
}

}  // namespace

KeyStore read_key_store(std::string_view bytes, const StorePasswords& passwords) {
  // Errors left in OpenSSL's queue would look like a failure of this thread's next TLS call.
  const std::shared_ptr<void> at_end(nullptr, [](void* /*unused*/) { ERR_clear_error(); });
  if (bytes.starts_with(kJceksMark)) {
    throw UsageError("is a JCEKS store. Convert it with keytool -importkeystore");
  }
  try {
    return bytes.starts_with(kJksMark) ? read_jks(bytes, passwords) : read_pkcs12(bytes, passwords);
  } catch (const UsageError&) {
    throw;
  } catch (const Error&) {
    throw UsageError("is damaged. Copy it again, as a binary file");
  }
}

std::string open_key_store(const std::string& path, const StorePasswords& passwords,
                           OpenFiles& files) {
  std::string lead = "cannot be used:";
  try {
    const std::string bytes = read_small_file(path, kConfigBytesMax);
    if (bytes.find("-----BEGIN ") != std::string::npos) {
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
    throw UsageError("{} {}", lead, failure.what());
  }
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

// Equal stores share one file, and so one path, so that client settings compare equal.
std::string pem_file(const std::string& pem, OpenFiles& files) {
  static std::mutex mutex;
  static std::map<std::string, std::weak_ptr<File>> by_digest;
  const std::scoped_lock lock(mutex);
  std::weak_ptr<File>& known = by_digest[sha256(pem)];
  std::shared_ptr<File> file = known.lock();
  if (!file) {
    known = file = std::make_shared<File>(File::in_memory(pem));
  }
  files.push_back(file);
  return file->own_path();
}

}  // namespace binwake::config
