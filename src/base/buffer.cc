#include "base/buffer.h"

#include <algorithm>

namespace binwake {

void Buffer::grow(size_t count) {
  const size_t capacity = std::max(size_ + count + 64, capacity_ + (capacity_ / 2));
  auto data = std::make_unique_for_overwrite<char[]>(capacity);
  std::copy_n(data_.get(), size_, data.get());
  data_ = std::move(data);
  capacity_ = capacity;
}

}  // namespace binwake
