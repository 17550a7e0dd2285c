#pragma once

namespace binwake {

// The base of a class that can be neither copied nor moved.
class NonCopyable {
 public:
  NonCopyable() = default;
  NonCopyable(const NonCopyable&) = delete;
  NonCopyable& operator=(const NonCopyable&) = delete;
};

// The base of a class with virtual functions. A copy would slice it.
class Polymorphic : NonCopyable {
 public:
  virtual ~Polymorphic() = default;
};

}  // namespace binwake
