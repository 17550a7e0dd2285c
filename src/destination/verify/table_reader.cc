#include "destination/verify/table_reader.h"

#include <algorithm>
#include <set>

#include "base/text.h"

namespace binwake::verify {
namespace {

// MySQL's optimizer scans the whole table if a key list needs too much memory.
constexpr size_t kKeysInQueryMax = 500;
constexpr size_t kKeyBytesInQueryMax = 256 << 10;

// Without a key each query scans the whole table, so all ids go into one query.
std::vector<Scope> scopes_of(const Plan& plan, std::span<const RowId> ids) {
  std::vector<Scope> scopes;
  while (!ids.empty()) {
    size_t count = plan.key.empty() ? ids.size() : 0;
    for (size_t bytes = 0;
         count < std::min(ids.size(), kKeysInQueryMax) && bytes < kKeyBytesInQueryMax; ++count) {
      bytes += join(ids[count], "").size();
    }
    scopes.emplace_back(ids.first(count));
    ids = ids.subspan(count);
  }
  return scopes;
}

uint64_t hash_of(const RowId& id) {
  return std::hash<std::string>()(join(id, ","));
}

// As MySQL prints the value, but for the spelling of JSON and of a floating-point number.
Cell cell_of(const Column& column, const Value& value) {
  using enum ColumnType;
  if (value.state != Value::State::kPresent) {
    return std::nullopt;
  }
  if (is_integer(column.type) || column.type == kBit || column.type == kYear) {
    return column.is_unsigned || column.type == kBit
               ? std::to_string(static_cast<uint64_t>(value.integer))
               : std::to_string(value.integer);
  }
  Buffer text;
  switch (column.type) {
    case kFloat:
    case kDouble:
      return fmt::format("{}", value.real);
    case kDate:
      value.time.append_date(text);
      return text.str();
    case kDateTime:
    case kTimestamp:
      value.time.append_date_time(text, ' ', column.length.value_or(0));
      return text.str();
    case kTime:
      append_duration(text, value.integer, column.length.value_or(0));
      return text.str();
    default:
      return std::string(value.bytes);
  }
}

}  // namespace

Digest TableReader::digest(const KeyRange& range) const {
  Digest sum;
  visit(range, false, [&](const RowId& /*id*/, uint64_t /*bytes*/, const FetchedRow& row) {
    sum = {sum.rows + 1, sum.checksum + row.checksum};
  });
  return sum;
}

std::map<uint64_t, Digest> TableReader::digest_buckets() const {
  std::map<uint64_t, Digest> sums;
  visit(KeyRange(), false, [&](const RowId& id, uint64_t /*bytes*/, const FetchedRow& row) {
    Digest& sum = sums[hash_of(id) % kBuckets];
    sum = {sum.rows + 1, sum.checksum + row.checksum};
  });
  return sums;
}

RowVersions TableReader::list(const Scope& scope) const {
  RowVersions versions;
  visit(scope, false, [&](RowId id, uint64_t bytes, const FetchedRow& row) {
    RowVersion& version = versions[std::move(id)];
    version = {version.checksum + row.checksum, version.copies + 1, bytes};
  });
  return versions;
}

RowVersions TableReader::look_up(std::span<const RowId> ids) const {
  RowVersions versions;
  for (const Scope& scope : scopes_of(plan_, ids)) {
    versions.merge(list(scope));
  }
  return versions;
}

std::map<RowId, FetchedRow> TableReader::fetch(std::span<const RowId> ids) const {
  std::map<RowId, FetchedRow> rows;
  for (const Scope& scope : scopes_of(plan_, ids)) {
    visit(scope, true, [&](RowId id, uint64_t /*bytes*/, FetchedRow row) {
      rows.emplace(std::move(id), std::move(row));
    });
  }
  return rows;
}

std::function<void(std::vector<Cell>)> TableReader::hash_rows(const Scope& scope,
                                                              const Visit& consume) const {
  std::function<bool(const RowId&)> is_wanted = [](const RowId& /*id*/) { return true; };
  if (const auto* ids = std::get_if<std::span<const RowId>>(&scope)) {
    is_wanted = [all = std::set<RowId>(ids->begin(), ids->end())](const RowId& id) {
      return all.contains(id);
    };
  } else if (const auto* part = std::get_if<BucketSlice>(&scope)) {
    is_wanted = [part](const RowId& id) {
      const uint64_t hash = hash_of(id);
      return hash / kBuckets % part->slices == part->slice &&
             std::ranges::binary_search(part->buckets, hash % kBuckets);
    };
  }
  return [this, &consume, is_wanted](std::vector<Cell> cells) {
    std::string text;
    for (size_t i = 0; i < plan_.columns.size(); ++i) {
      const std::string value = cells.at(i) ? plan_.columns[i].canonical(*cells[i]) : "";
      text += cells[i] ? fmt::format("{}:{}", value.size(), value) : "N";
    }
    const uint64_t checksum = std::hash<std::string>()(text);
    RowId id;
    id.reserve(plan_.key.size());
    for (const size_t index : plan_.key) {
      id.push_back(cells[index].value_or(""));
    }
    if (plan_.key.empty()) {
      id.push_back(std::to_string(checksum));
    }
    if (is_wanted(id)) {
      const uint64_t bytes = text.size() + (kCellOverheadBytes * cells.size());
      consume(std::move(id), bytes, {checksum, std::move(cells)});
    }
  };
}

bool ValueReader::has_order() const {
  return std::ranges::all_of(plan().key, [&](size_t index) {
    return is_integer(plan().columns[index].field(kSource).column.type);
  });
}

void ValueReader::visit(const Scope& scope, bool /*needs_cells*/, const Visit& consume) const {
  const auto hash = hash_rows(scope, consume);
  const auto convert = [&](Row row) {
    std::vector<Cell> cells;
    cells.reserve(row.size());
    for (size_t i = 0; i < row.size(); ++i) {
      cells.push_back(cell_of(plan().columns.at(i).field(kSource).column, row[i]));
    }
    hash(std::move(cells));
  };
  const auto* range = std::get_if<KeyRange>(&scope);
  const auto* ids = std::get_if<std::span<const RowId>>(&scope);
  if (ids != nullptr && !plan().key.empty()) {
    read_keys(*ids, convert);
  } else {
    read_range(range != nullptr ? *range : KeyRange(), convert);
  }
}

}  // namespace binwake::verify
