#pragma once

#include <string>
#include <string_view>

namespace binwake::cascade {

// Deterministic encryption (AES-SIV), so that an index holds no hidden value in the clear and can
// still be searched.
class Cipher {
 public:
  // Without a password the key is random, and no later run can decrypt.
  Cipher(const std::string& password, const std::string& salt);

  [[nodiscard]] std::string encrypt(std::string_view plain) const;
  [[nodiscard]] std::string decrypt(std::string_view encrypted) const;

 private:
  std::string key_;
};

}  // namespace binwake::cascade
