#include "source/cascade/write_buffer.h"

#include <algorithm>
#include <array>

#include "base/words.h"

namespace binwake::cascade {
namespace {

constexpr uint32_t kFilterWords = 1 << 17;

// A group's word of the filter, and its four bits there.
std::pair<uint32_t, uint64_t> filter_bits_of(std::string_view group) {
  const uint64_t hash = std::hash<std::string_view>()(group);
  uint64_t bits = 0;
  for (const unsigned shift : {32U, 38U, 44U, 50U}) {
    bits |= uint64_t{1} << ((hash >> shift) & 63);
  }
  return {static_cast<uint32_t>(hash % kFilterWords), bits};
}

}  // namespace

void WriteBuffer::add(std::string_view key, size_t group_size,
                      std::optional<std::string_view> value) {
  const auto [word, bits] = filter_bits_of(key.substr(0, group_size));
  filter_.resize(kFilterWords);
  filter_[word] |= bits;
  std::array<char, 16> head{};
  key.copy(head.data(), head.size());
  writes_.push_back({{load_big(head.data()), load_big(&head[8])},
                     static_cast<uint32_t>(bytes_.size()),
                     static_cast<uint32_t>(key.size()),
                     value ? static_cast<int32_t>(value->size()) : -1,
                     word});
  bytes_.append(key).append(value.value_or(""));
}

bool WriteBuffer::may_have(std::string_view group) const {
  const auto [word, bits] = filter_bits_of(group);
  return !writes_.empty() && (filter_[word] & bits) == bits;
}

void WriteBuffer::drain(const Visitor& visit) {
  std::ranges::sort(writes_, [&](const Write& one, const Write& other) {
    return one.head != other.head
               ? one.head < other.head
               : std::pair(key_of(one), one.begin) < std::pair(key_of(other), other.begin);
  });
  for (const Write& write : writes_) {
    filter_[write.filter_word] = 0;
    const std::string_view rest = std::string_view(bytes_).substr(write.begin + write.key_size);
    visit(key_of(write), write.value_size < 0 ? std::nullopt
                                              : std::optional(rest.substr(
                                                    0, static_cast<size_t>(write.value_size))));
  }
  writes_.clear();
  bytes_.clear();
}

}  // namespace binwake::cascade
