#pragma once

#include <functional>
#include <iterator>
#include <type_traits>
#include <vector>

namespace binwake {

// What `transform` gives for each item, in order. It may be a pointer to a member.
template <typename Range, typename Transform>
auto map_to_vector(const Range& items, const Transform& transform) {
  std::vector<std::decay_t<decltype(std::invoke(transform, *std::begin(items)))>> results;
  results.reserve(std::size(items));
  for (const auto& item : items) {
    results.push_back(std::invoke(transform, item));
  }
  return results;
}

// A copy of the value under `key`, or else `fallback`.
template <typename Map, typename Key>
typename Map::mapped_type find_or(const Map& map, const Key& key,
                                  const typename Map::mapped_type& fallback = {}) {
  const auto found = map.find(key);
  return found == map.end() ? fallback : found->second;
}

}  // namespace binwake
