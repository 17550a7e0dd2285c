#include "commands/apply/event.h"

#include <simdjson.h>

#include <algorithm>
#include <tuple>

#include "base/error.h"
#include "base/json_tree.h"
#include "base/text.h"
#include "encode/debezium/deletion.h"

namespace binwake::apply {
namespace {

// Splits `uuid:7` into its UUID and 7, or MariaDB's `domain-server-7` into its domain and 7.
std::pair<std::string_view, uint64_t> split_gtid(std::string_view gtid) {
  const size_t colon = gtid.rfind(':');
  const bool is_mariadb = colon == std::string_view::npos;
  return {
      gtid.substr(0, is_mariadb ? gtid.find('-') : colon),
      parse_number<uint64_t>(gtid.substr((is_mariadb ? gtid.rfind('-') : colon) + 1)).value_or(0)};
}

namespace json = simdjson::ondemand;

SnapshotMark mark_of(std::string_view text) {
  using enum SnapshotMark;
  if (text.starts_with("first")) {
    return kFirstInTable;
  }
  if (text.starts_with("last")) {
    return kLastInTable;
  }
  return text == "incremental" ? kIncremental : kMiddle;
}

// binwake's version is three numbers. Debezium's has a fourth part, as in 3.1.0.Final.
Producer producer_of(std::string_view version) {
  if (std::ranges::count(version, '.') != 2 ||
      version.find_first_not_of(".0123456789") != std::string_view::npos) {
    return Producer::kDebezium;
  }
  return version.starts_with("0.1.") ? Producer::kLossyBinwake : Producer::kExactBinwake;
}

// Orders the records that share a timestamp and a row number.
uint32_t rank_of(Operation operation, SnapshotMark mark) {
  if (operation == Operation::kDelete || mark == SnapshotMark::kFirstInTable) {
    return 0;
  }
  return mark == SnapshotMark::kLastInTable ? 2 : 1;
}

Cell read_scalar(std::string_view name, json::value value) {
  switch (value.type()) {
    case json::json_type::string:
      return {name, Cell::Kind::kString, value.get_string()};
    case json::json_type::number:
    case json::json_type::boolean:
      return {name, Cell::Kind::kLiteral, trim(value.raw_json_token())};
    default:
      return {name};
  }
}

// Debezium's older versions give only milliseconds.
void read_timestamp(std::string_view name, json::value value, int64_t& nanos) {
  const int64_t unit = name == "ts_ms" ? 1'000'000 : (name == "ts_us" ? 1000 : 1);
  int64_t scaled = 0;
  if (!__builtin_mul_overflow(int64_t{value.get_int64()}, unit, &scaled)) {
    nanos = std::max(nanos, scaled);
  }
}

}  // namespace

std::partial_ordering ChangePosition::compare_events(const ChangePosition& other) const {
  if (made_epoch_nanos == 0 || other.made_epoch_nanos == 0) {
    return std::partial_ordering::unordered;
  }
  if (gtid == other.gtid) {
    return in_log <=> other.in_log;
  }
  const auto [source, number] = split_gtid(gtid);
  const auto [other_source, other_number] = split_gtid(other.gtid);
  return source == other_source ? number <=> other_number : std::partial_ordering::unordered;
}

std::partial_ordering ChangePosition::compare(const ChangePosition& other) const {
  const std::partial_ordering order = compare_events(other);
  return std::is_eq(order) ? std::tie(row, rank) <=> std::tie(other.row, other.rank) : order;
}

bool ChangePosition::seems_after(const ChangePosition& other) const {
  const std::partial_ordering order = compare(other);
  return order == std::partial_ordering::unordered ? epoch_micros >= other.epoch_micros
                                                   : std::is_gt(order);
}

struct Event::Parser {
  void read_envelope(json::object envelope, Event& event, bool is_outermost) {
    for (json::field field : envelope) {
      const std::string_view name = field.unescaped_key();
      json::value value = field.value();
      if (value.type() == json::json_type::null) {
        continue;
      }
      if (name == "payload" && is_outermost) {
        read_envelope(value.get_object(), event, false);
      } else if (name == "before" || name == "after") {
        read_row(value.get_object(), name == "before" ? event.before : event.after, event.parts);
      } else if (name == "source") {
        read_source(value.get_object(), event);
      } else if (name == "op") {
        operation = value.get_string();
      } else if (name.starts_with("ts_")) {
        read_timestamp(name, value, event.stamp.epoch_nanos);
      }
    }
  }

  static void read_row(json::object row, std::vector<Cell>& cells, std::vector<Cell>& parts) {
    for (json::field field : row) {
      const std::string_view name = field.unescaped_key();
      json::value value = field.value();
      const size_t first = parts.size();
      if (value.type() == json::json_type::object) {
        for (json::field part : value.get_object()) {
          const std::string_view part_name = part.unescaped_key();
          parts.push_back(read_scalar(part_name, part.value()));
        }
      } else if (value.type() == json::json_type::array) {
        for (json::value part : value.get_array()) {
          parts.push_back(read_scalar("", part));
        }
      } else {
        cells.push_back(read_scalar(name, value));
        continue;
      }
      cells.push_back({name, Cell::Kind::kParts, "", first, parts.size() - first});
    }
  }

  void read_source(json::object source, Event& event) {
    int64_t nanos = 0;
    for (json::field field : source) {
      const std::string_view name = field.unescaped_key();
      json::value value = field.value();
      if (value.type() == json::json_type::null) {
        continue;
      }
      if (name == "ts_ms" || name == "ts_us") {
        read_timestamp(name, value, nanos);
      } else if (name == "version") {
        event.producer = producer_of(value.get_string());
      } else if (name == "snapshot") {
        snapshot = read_scalar(name, value).text;
      } else if (name == "db") {
        event.table.database = std::string_view(value.get_string());
      } else if (name == "table") {
        event.table.name = std::string_view(value.get_string());
      } else if (name == "gtid") {
        gtid = value.get_string();
      } else if (name == "file") {
        event.position.in_log.file = std::string_view(value.get_string());
      } else if (name == "pos") {
        event.position.in_log.offset = value.get_uint64();
      } else if (name == "row") {
        event.position.row = static_cast<uint32_t>(uint64_t{value.get_uint64()});
      }
    }
    event.position.epoch_micros = nanos / 1000;
  }

  // Replaces the nulls of one image, "before" or "after", with the header's dates.
  void restore_dates(const char* image, std::vector<Cell>& cells) const {
    const auto fields = date_tree.find(image);
    if (fields == date_tree.end()) {
      return;
    }
    for (const auto& field : fields->items()) {
      const auto cell = std::ranges::find(cells, std::string_view(field.key()), &Cell::name);
      if (cell == cells.end() || !field.value().is_string()) {
        throw Error("its header __binwake.dates does not fit its {}", image);
      }
      *cell = {cell->name, Cell::Kind::kDateText, field.value().get_ref<const std::string&>()};
    }
  }

  json::parser parser;
  // Includes the padding that simdjson reads into.
  Buffer text;
  json::parser key_parser;
  simdjson::padded_string key_text;
  std::string_view operation;
  std::string_view snapshot;
  std::string_view gtid;
  std::string dates;
  Json date_tree;
};

Event::Event() = default;
Event::~Event() = default;

void Event::read(std::string_view json, std::string_view dates, Derivation why) {
  constexpr size_t kKeptBytesMax = size_t{1} << 20;
  if (!parser_ || parser_->text.size() > kKeptBytesMax) {
    parser_ = std::make_unique<Parser>();
  }
  Parser& parser = *parser_;
  parser.text.clear();
  parser.text.append(json);
  parser.text.append(simdjson::SIMDJSON_PADDING, ' ');
  parser.operation = parser.snapshot = parser.gtid = {};
  before.clear();
  after.clear();
  key.clear();
  parts.clear();
  table.name.clear();
  stamp = {};
  producer = Producer::kDebezium;
  try {
    json::document document =
        parser.parser.iterate(parser.text.view().data(), json.size(), parser.text.size());
    parser.read_envelope(document.get_object(), *this, true);
  } catch (const simdjson::simdjson_error& error) {
    throw Error("it is not the JSON of a change event ({})", error.what());
  }
  const std::string_view letter = parser.operation;
  if (letter.size() != 1 || std::string_view("rcudt").find(letter) == std::string_view::npos ||
      table.name.empty() || stamp.epoch_nanos == 0) {
    throw Error("it lacks the op, the source or the time of a change event");
  }
  operation = static_cast<Operation>(letter[0]);
  derivation = why;
  const bool needs_before = operation == Operation::kUpdate || operation == Operation::kDelete;
  const bool needs_after = operation != Operation::kDelete && operation != Operation::kTruncate;
  if ((needs_before == before.empty() && !is_derived_delete()) || needs_after == after.empty()) {
    throw Error("its before and after do not fit its op {}", letter);
  }
  parser.dates = dates;
  if (!dates.empty()) {
    parser.date_tree = parse_object(dates);
    parser.restore_dates("before", before);
    parser.restore_dates("after", after);
  }
  mark = operation == Operation::kRead ? mark_of(parser.snapshot) : SnapshotMark::kNone;
  if (why == Derivation::kDdl && operation == Operation::kDelete) {
    operation = Operation::kTruncate;
  } else if (why == Derivation::kCascade && needs_after) {
    operation = Operation::kRead;
    mark = SnapshotMark::kIncremental;
    before.clear();
  }
  if (position.gtid != parser.gtid) {
    position.gtid = parser.gtid;
    gtid_ = position.gtid.empty() ? std::nullopt : GtidSet::parse(position.gtid);
  }
  position.rank = rank_of(operation, mark);
  position.made_epoch_nanos = stamp.epoch_nanos;
  stamp = {stamp.epoch_nanos, position.in_log.offset, position.row, position.rank};
}

void Event::read_key(std::string_view json) {
  parser_->key_text = simdjson::padded_string(debezium::payload_of(json));
  try {
    json::document document = parser_->key_parser.iterate(parser_->key_text);
    Parser::read_row(document.get_object(), key, parts);
  } catch (const simdjson::simdjson_error&) {
    key.clear();
  }
}

std::string_view Event::json() const {
  return parser_->text.view().substr(0, parser_->text.size() - simdjson::SIMDJSON_PADDING);
}

std::string_view Event::dates() const {
  return parser_->dates;
}

void Event::release() {
  parser_.reset();
}

bool Event::is_before(const Barrier& barrier) const {
  // A snapshot's row has no GTID, and its file may be another server's. But the row is always made
  // after its definition is in the history, so timestamps decide.
  const int64_t millis = stamp.epoch_nanos / 1'000'000;
  if ((barrier.changes_log || !is_logged()) && millis != barrier.made_epoch_millis) {
    return millis < barrier.made_epoch_millis;
  }
  if (gtid_ && barrier.position.gtids && is_logged()) {
    return barrier.position.gtids->contains(*gtid_);
  }
  return !barrier.changes_log && position.in_log < barrier.position.in_log;
}

}  // namespace binwake::apply
