#include "source/cascade/cascade_index.h"

#include "base/digest.h"
#include "base/ranges.h"
#include "source/cascade/value_codec.h"

// The store's keys:
//   c                                       shows the encryption key, or is empty for none
//   s DATABASE TABLE                        status, number, signature, job
//   t NUMBER e FOREIGN_KEY MATCH IDENTITY   the row's other indexed cells
//   t NUMBER q 0 IDENTITY                   a re-read: its number, wanted, before
//   t NUMBER q FOREIGN_KEY+1 MATCH          the same, by value
//   t NUMBER x REREAD IDENTITY              a row that this re-read leaves out

namespace binwake::cascade {
namespace {

constexpr std::string_view kCipherKey = "c";
constexpr std::string_view kStatePrefix = "s";

std::string state_key(const TableId& id) {
  std::string key(kStatePrefix);
  append_sized(key, id.database);
  return key + id.name;
}

std::string table_prefix(uint64_t number) {
  std::string key = "t";
  append_number(key, number);
  return key;
}

std::string numbered_prefix(const IndexedTable& table, char kind, uint64_t number) {
  std::string key = table_prefix(table.number) + kind;
  append_number(key, number);
  return key;
}

std::string key_cells(const Child& child, size_t foreign_key, Row values) {
  std::string cells;
  for (size_t i = 0; i < values.size(); ++i) {
    append_cell(cells, child.columns[child.foreign_keys[foreign_key].places[i]], values[i]);
  }
  return cells;
}

}  // namespace

bool CascadeIndex::open(const CascadeMark& mark) {
  if (const std::string& folder = context_.options.cascades.index_folder; !folder.empty()) {
    store_ = VersionedStore::open(folder, mark.index, mark.sequence);
  }
  return store_ != nullptr;
}

bool CascadeIndex::remove() {
  store_.reset();
  const std::string& folder = context_.options.cascades.index_folder;
  return !folder.empty() && VersionedStore::remove_all(folder);
}

bool CascadeIndex::set_encryption(bool is_encrypted) {
  const Endpoint& login = context_.options.endpoint;
  // Encryption stays on for the rest of a run, so that dropping a table costs no rebuild.
  if (is_encrypted && !cipher_) {
    cipher_.emplace(login.password, "binwake cascade index " + login.user);
  }
  if (!store_ || store_->get(kCipherKey) == sealed("")) {
    return true;
  }
  remove();
  return false;
}

VersionedStore& CascadeIndex::writable() {
  if (!store_) {
    store_ = VersionedStore::create(context_.options.cascades.index_folder);
    store_->put(kCipherKey, sealed(""));
  }
  return *store_;
}

std::string CascadeIndex::sealed(std::string bytes) const {
  if (!cipher_) {
    return bytes;
  }
  std::string sized;
  append_sized(sized, cipher_->encrypt(bytes));
  return sized;
}

std::string CascadeIndex::unsealed(std::string_view bytes) const {
  Cursor in(bytes);
  return cipher_ ? cipher_->decrypt(take_sized(in)) : std::string(bytes);
}

void CascadeIndex::load(IndexedTable& table) {
  table = {std::move(table.child)};
  table.status = table.child.is_indexed() ? Status::kStale : Status::kCurrent;
  const std::optional<std::string> state =
      store_ ? store_->get(state_key(table.child.id)) : std::nullopt;
  if (!state) {
    return;
  }
  Cursor in(*state);
  const auto status = static_cast<Status>(in.u8());
  table.number = take_number(in);
  table.has_rereads = !store_->scan(table_prefix(table.number) + 'q', "", 1).empty();
  if (take_sized(in) == table.child.signature) {
    table.status = status;
    table.job = in.rest();
  } else {
    reset(table, table.has_rereads || status != Status::kCurrent ? Status::kStale : table.status);
  }
}

void CascadeIndex::retain(const std::function<bool(const TableId&)>& is_kept) {
  for (const auto& [key, value] :
       store_ ? store_->scan(kStatePrefix, "", SIZE_MAX) : std::vector<VersionedStore::Entry>()) {
    Cursor names(std::string_view(key).substr(kStatePrefix.size()));
    const std::string database(take_sized(names));
    if (!is_kept({database, std::string(names.rest())})) {
      Cursor state(std::string_view(value).substr(1));
      store_->discard_prefix(table_prefix(take_number(state)));
      store_->erase(key, value);
    }
  }
}

void CascadeIndex::save(const IndexedTable& table) {
  if (context_.options.cascades.index_folder.empty()) {
    return;
  }
  std::string state(1, static_cast<char>(table.status));
  append_number(state, table.number);
  append_sized(state, table.child.signature);
  const std::string key = state_key(table.child.id);
  VersionedStore& store = writable();
  store.put(key, state + table.job, store.get(key));
}

void CascadeIndex::reset(IndexedTable& table, Status status, const std::string& job) {
  if (table.number != 0) {
    store_->discard_prefix(table_prefix(table.number));
  }
  const bool has_entries =
      status != Status::kStale && !context_.options.cascades.index_folder.empty();
  table.number = has_entries ? writable().unique_number() : 0;
  table.status = status;
  table.job = job;
  table.has_rereads = false;
  ++table.version;
  save(table);
}

void CascadeIndex::finish_filling(IndexedTable& table) {
  table.status = Status::kCurrent;
  table.job.clear();
  save(table);
}

std::optional<std::string> CascadeIndex::match_of(const Child& child, size_t foreign_key,
                                                  Row values) {
  constexpr size_t kSortKeyBytesMax = 20;
  const ForeignKey& key = child.foreign_keys[foreign_key];
  std::string match;
  for (size_t i = 0; i < values.size(); ++i) {
    const Column& column = child.columns[key.places[i]];
    if (values[i].state != Value::State::kPresent) {
      return std::nullopt;
    }
    if (key.collations[i].empty()) {
      append_cell(match, column, values[i]);
      continue;
    }
    const std::string sort_key =
        collations_.sort_key(column.charset, key.collations[i], values[i].bytes);
    append_sized(match, sort_key.size() < kSortKeyBytesMax
                            ? sort_key
                            : sha256(sort_key).substr(0, kSortKeyBytesMax));
  }
  return match;
}

std::optional<std::string> CascadeIndex::match_in(const Child& child, size_t foreign_key, Row row) {
  const std::vector<size_t>& places = child.foreign_keys[foreign_key].places;
  if (places.size() == 1) {
    return match_of(child, foreign_key, row.subspan(places[0], 1));
  }
  return match_of(child, foreign_key,
                  map_to_vector(places, [&](size_t place) { return row[place]; }));
}

std::string CascadeIndex::identity_of(const Child& child, Row row) {
  std::string identity;
  append_cells(identity, std::span(child.columns).first(child.key_count), row);
  return identity;
}

std::string CascadeIndex::match_key(const IndexedTable& table, char kind, size_t foreign_key,
                                    const std::string& match) const {
  return numbered_prefix(table, kind, foreign_key) + sealed(match);
}

void CascadeIndex::visit_entries(IndexedTable& table, Row row, const auto& visit) {
  const Child& child = table.child;
  const std::string identity = sealed(identity_of(child, row));
  std::string others;
  append_cells(others, std::span(child.columns).first(child.indexed_count).subspan(child.key_count),
               row.subspan(child.key_count));
  others = sealed(std::move(others));
  for (size_t i = 0; i < child.foreign_keys.size(); ++i) {
    if (const auto match =
            child.foreign_keys[i].is_indexed ? match_in(child, i, row) : std::nullopt) {
      std::string key = match_key(table, 'e', i, *match);
      const size_t group_size = key.size();
      visit(key.append(identity), group_size, others);
    }
  }
  ++table.version;
}

void CascadeIndex::add(IndexedTable& table, Row row, bool may_exist) {
  visit_entries(table, row,
                [&](const std::string& key, size_t group_size, const std::string& value) {
                  store_->put(key, value, may_exist ? store_->get(key) : std::nullopt, group_size);
                });
}

void CascadeIndex::remove(IndexedTable& table, Row row) {
  visit_entries(table, row,
                [&](const std::string& key, size_t group_size, const std::string& value) {
                  store_->erase(key, value, group_size);
                });
}

std::vector<VersionedStore::Entry> CascadeIndex::find(const IndexedTable& table, size_t foreign_key,
                                                      const std::string& match,
                                                      std::string_view after) {
  return store_->scan_group(match_key(table, 'e', foreign_key, match), after, kEntriesPerScan);
}

std::string CascadeIndex::cells_of(const IndexedTable& table, const VersionedStore::Entry& entry,
                                   size_t foreign_key, const std::string& match) const {
  const size_t identity = match_key(table, 'e', foreign_key, match).size();
  return unsealed(std::string_view(entry.key).substr(identity)) + unsealed(entry.value);
}

std::string CascadeIndex::row_key(const IndexedTable& table, Row row) const {
  return numbered_prefix(table, 'q', 0) + sealed(identity_of(table.child, row));
}

std::string CascadeIndex::exclusion_key(const IndexedTable& table, uint64_t reread, Row row) const {
  return numbered_prefix(table, 'x', reread) + sealed(identity_of(table.child, row));
}

void CascadeIndex::queue(IndexedTable& table, const std::string& key,
                         const std::optional<std::string>& old, std::string_view wanted,
                         std::string_view before) {
  std::string value;
  append_number(value, store_->unique_number());
  append_sized(value, wanted);
  store_->put(key, sealed(value.append(before)), old);
  table.has_rereads = true;
}

Reread CascadeIndex::parse(VersionedStore::Entry stored, size_t kind_place) const {
  Reread reread{std::move(stored)};
  Cursor key(std::string_view(reread.stored.key).substr(kind_place + 1));
  if (const uint64_t kind = take_number(key); kind > 0) {
    reread.foreign_key = kind - 1;
  }
  const std::string value = unsealed(reread.stored.value);
  Cursor in(value);
  reread.number = take_number(in);
  reread.wanted = take_sized(in);
  reread.before = in.rest();
  return reread;
}

void CascadeIndex::queue_row(IndexedTable& table, Row before, Row after) {
  const Child& child = table.child;
  const std::string key = row_key(table, after);
  const std::optional<std::string> old = table.has_rereads ? store_->get(key) : std::nullopt;
  // A row that has yet to be published under its key stays new.
  const bool is_new = before.empty() ||
                      (old && parse({key, *old}, table_prefix(table.number).size()).before.empty());
  std::string cells;
  if (!is_new) {
    append_cells(cells, std::span(child.columns).first(child.indexed_count), before);
  }
  queue(table, key, old, identity_of(child, after), cells);
}

void CascadeIndex::queue_value(IndexedTable& table, size_t foreign_key, Row before, Row after) {
  const Child& child = table.child;
  const std::string match = match_of(child, foreign_key, after).value();
  if (table.number == 0) {
    reset(table, Status::kCurrent);
  }
  const std::string key = match_key(table, 'q', foreign_key + 1, match);
  const std::optional<std::string> old = store_->get(key);
  if (old) {
    const uint64_t replaced = parse({key, *old}, table_prefix(table.number).size()).number;
    store_->discard_prefix(numbered_prefix(table, 'x', replaced));
  }
  queue(table, key, old, key_cells(child, foreign_key, after),
        key_cells(child, foreign_key, before));
}

void CascadeIndex::cancel_row(const IndexedTable& table, Row row) {
  const std::string key = row_key(table, row);
  if (const auto old = store_->get(key)) {
    store_->erase(key, *old);
  }
}

void CascadeIndex::exclude_row(const IndexedTable& table, Row row) {
  for (size_t i = 0; i < table.child.foreign_keys.size(); ++i) {
    const std::string key = table.child.foreign_keys[i].is_indexed ? "" : reread_key(table, i, row);
    if (const auto value = key.empty() ? std::nullopt : store_->get(key)) {
      const uint64_t reread = parse({key, *value}, table_prefix(table.number).size()).number;
      const std::string exclusion = exclusion_key(table, reread, row);
      store_->put(exclusion, "", store_->get(exclusion));
    }
  }
}

std::vector<Reread> CascadeIndex::next_rereads(const IndexedTable& table, std::string_view after) {
  const std::string prefix = table_prefix(table.number);
  std::vector<Reread> rereads;
  for (VersionedStore::Entry& entry : store_->scan(prefix + 'q', after, kEntriesPerScan)) {
    Reread reread = parse(std::move(entry), prefix.size());
    if (!rereads.empty() && rereads[0].foreign_key != reread.foreign_key) {
      break;
    }
    rereads.push_back(std::move(reread));
  }
  return rereads;
}

std::string CascadeIndex::reread_key(const IndexedTable& table, std::optional<size_t> foreign_key,
                                     Row row) {
  if (!foreign_key) {
    return row_key(table, row);
  }
  const std::optional<std::string> match = match_in(table.child, *foreign_key, row);
  return match ? match_key(table, 'q', *foreign_key + 1, *match) : "";
}

bool CascadeIndex::is_due(const IndexedTable& table, const Reread& reread, Row row) {
  return store_->get(reread.stored.key) == reread.stored.value &&
         !(reread.foreign_key && store_->get(exclusion_key(table, reread.number, row)));
}

void CascadeIndex::finish(const IndexedTable& table, const Reread& reread) {
  if (store_->get(reread.stored.key) != reread.stored.value) {
    return;
  }
  store_->erase(reread.stored.key, reread.stored.value);
  if (reread.foreign_key) {
    store_->discard_prefix(numbered_prefix(table, 'x', reread.number));
  }
}

}  // namespace binwake::cascade
