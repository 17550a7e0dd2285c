#include "commands/verify_topics/row_hasher.h"

#include <algorithm>
#include <cstring>

#include "base/binary_text.h"
#include "base/digest.h"

namespace binwake::verify {

std::string RowHasher::digest_of(std::span<const Member> fields) {
  std::string digest(sizeof(uint32_t) + (fields.size() * sizeof(uint64_t)), '\0');
  std::string names;
  for (size_t i = 0; i < fields.size(); ++i) {
    const uint64_t hash = fnv1a(fields[i].text);
    std::memcpy(&digest[sizeof(uint32_t) + (i * sizeof(hash))], &hash, sizeof(hash));
    names.append(fields[i].name).push_back('\0');
  }
  const auto [layout, is_new] =
      layout_indexes_.try_emplace(std::move(names), static_cast<uint32_t>(layouts_.size()));
  if (is_new) {
    Names& added = layouts_.emplace_back();
    for (const Member& field : fields) {
      added.push_back(unquoted('"' + std::string(field.name) + '"'));
    }
  }
  std::memcpy(digest.data(), &layout->second, sizeof(uint32_t));
  return digest;
}

const RowHasher::Names& RowHasher::fields_of(std::string_view digest) const {
  uint32_t index = 0;
  std::memcpy(&index, digest.data(), sizeof(index));
  return layouts_.at(index);
}

std::string_view RowHasher::field_hash(std::string_view digest, const std::string& name) const {
  const Names& names = fields_of(digest);
  const auto index = static_cast<size_t>(std::ranges::find(names, name) - names.begin());
  return digest.substr(sizeof(uint32_t) + (index * sizeof(uint64_t)), sizeof(uint64_t));
}

RowHasher::Names RowHasher::changed_fields(std::string_view first, std::string_view second) const {
  Names changed;
  if (first != second) {
    std::ranges::copy_if(fields_of(first), std::back_inserter(changed), [&](const auto& name) {
      const std::string_view other = field_hash(second, name);
      return !other.empty() && other != field_hash(first, name);
    });
  }
  return changed;
}

std::optional<std::string> RowHasher::hash_of(std::string_view digest, const Names& fields) const {
  constexpr size_t kHashBytes = 16;
  std::string hashes;
  for (const std::string& name : fields) {
    const std::string_view hash = field_hash(digest, name);
    if (hash.empty()) {
      return std::nullopt;
    }
    hashes += hash;
  }
  return sha256(hashes).substr(0, kHashBytes);
}

}  // namespace binwake::verify
