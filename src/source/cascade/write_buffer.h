#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace binwake::cascade {

// Writes that wait to go to the store in the order of their keys, which is much quicker than at
// random. A Bloom filter over the keys' groups tells whether a read has to wait for them.
class WriteBuffer {
 public:
  using Visitor = std::function<void(std::string_view key, std::optional<std::string_view> value)>;

  // The key's first `group_size` bytes are its group. Without a value, the write erases the key.
  void add(std::string_view key, size_t group_size, std::optional<std::string_view> value);
  [[nodiscard]] bool may_have(std::string_view group) const;
  [[nodiscard]] size_t byte_count() const {
    return bytes_.size() + (writes_.size() * sizeof(Write));
  }
  // Visits the writes by key, and those of one key in their order. Leaves the buffer empty.
  void drain(const Visitor& visit);

 private:
  struct Write {
    // The key's first 16 bytes, which settle most comparisons.
    std::pair<uint64_t, uint64_t> head;
    uint32_t begin = 0;
    uint32_t key_size = 0;
    // -1 for none.
    int32_t value_size = 0;
    uint32_t filter_word = 0;
  };

  [[nodiscard]] std::string_view key_of(const Write& write) const {
    return std::string_view(bytes_).substr(write.begin, write.key_size);
  }

  std::string bytes_;
  std::vector<Write> writes_;
  std::vector<uint64_t> filter_;
};

}  // namespace binwake::cascade
