#pragma once

#include <charconv>
#include <concepts>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "base/digits.h"

namespace binwake {

// Growable byte buffer. Unlike std::string, it lets a writer fill uninitialised capacity in place.
class Buffer {
 public:
  Buffer() = default;
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    swap(other);
    return *this;
  }
  ~Buffer() = default;

  // Returns room for `count` more bytes. Pass the end of the written bytes to `commit`.
  [[gnu::always_inline]] char* reserve(size_t count) {
    if (count >= capacity_ - size_) [[unlikely]] {
      grow(count);
    }
    return data_.get() + size_;
  }
  void commit(const char* end) { size_ = static_cast<size_t>(end - data_.get()); }

  [[gnu::always_inline]] void append(std::string_view bytes) {
    // Most pieces are short, and two moves that overlap cost less than a call.
    char* room = reserve(bytes.size());
    size_ += bytes.size();
    if (bytes.size() > 32) {
      std::memcpy(room, bytes.data(), bytes.size());
    } else if (bytes.size() >= 16) {
      copy_ends<16>(room, bytes);
    } else if (bytes.size() >= 8) {
      copy_ends<8>(room, bytes);
    } else if (bytes.size() >= 4) {
      copy_ends<4>(room, bytes);
    } else if (!bytes.empty()) {
      copy_ends<1>(room, bytes);
      room[bytes.size() / 2] = bytes[bytes.size() / 2];
    }
  }
  [[gnu::always_inline]] void append(char byte) {
    *reserve(1) = byte;
    ++size_;
  }
  void append(size_t count, char byte) {
    if (count > 0) {
      std::memset(reserve(count), byte, count);
      size_ += count;
    }
  }
  template <std::integral Integer>
  void append_number(Integer number) {
    char* start = reserve(1 + kNumberRoom);
    const bool is_negative = std::cmp_less(+number, 0);
    const auto wrapped = static_cast<uint64_t>(+number);
    *start = '-';
    commit(write_number(start + (is_negative ? 1 : 0), is_negative ? 0 - wrapped : wrapped));
  }
  // Appends a copy of the buffer's own bytes from `begin` to `end`.
  void repeat(size_t begin, size_t end) {
    reserve(end - begin);
    append({data_.get() + begin, end - begin});
  }
  void replace(size_t place, char byte) { data_[place] = byte; }

  void truncate(size_t size) { size_ = size; }
  // Empties the buffer, and frees its memory if an unusually large value has grown it.
  void clear() {
    size_ = 0;
    if (capacity_ > kKeptCapacity) [[unlikely]] {
      *this = Buffer();
    }
  }

  void swap(Buffer& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] std::string_view view(size_t from = 0) const {
    return {data_.get() + from, size_ - from};
  }
  [[nodiscard]] std::string str() const { return std::string(view()); }

 private:
  static constexpr size_t kKeptCapacity = size_t{16} << 20;

  template <size_t Width>
  static void copy_ends(char* room, std::string_view bytes) {
    const size_t last = bytes.size() - Width;
    std::memcpy(room, bytes.data(), Width);
    std::memcpy(room + last, bytes.data() + last, Width);
  }

  void grow(size_t count);

  std::unique_ptr<char[]> data_;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

}  // namespace binwake
