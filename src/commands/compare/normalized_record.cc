#include "commands/compare/normalized_record.h"

#include <tuple>

#include "base/error.h"
#include "base/json_tree.h"
#include "base/text.h"
#include "model/bad_event.h"

namespace binwake::compare {
namespace {

// A text search is enough: quotes inside strings are escaped, so these patterns match only members.
constexpr size_t kNone = std::string_view::npos;
constexpr std::string_view kSource = R"("source":{"version":")";
constexpr std::string_view kStatus = R"({"status":")";

std::string_view after(std::string_view text, std::string_view mark) {
  const size_t found = text.find(mark);
  return found == kNone ? std::string_view() : text.substr(found + mark.size());
}

std::string_view string_after(std::string_view text, std::string_view mark) {
  text = after(text, mark);
  return text.substr(0, text.find('"'));
}

std::string_view digits_after(std::string_view text, std::string_view mark) {
  text = after(text, mark);
  return text.substr(0, text.find_first_not_of("0123456789"));
}

// `part` is a view into `text`.
void replace_part(std::string& text, std::string_view part, std::string_view with) {
  if (!part.empty()) {
    text.replace(static_cast<size_t>(part.data() - text.data()), part.size(), with);
  }
}

void read_event(NormalizedRecord& normalized, size_t source_begin) {
  const auto source = [&] { return std::string_view(normalized.value).substr(source_begin); };
  normalized.place = {{std::string(string_after(source(), R"("file":")")),
                       parse_number<uint64_t>(digits_after(source(), R"("pos":)")).value_or(0)},
                      parse_number<uint32_t>(digits_after(source(), R"("row":)")).value_or(0),
                      std::string(string_after(source(), R"("gtid":")"))};
  normalized.role = string_after(source(), R"("op":")");
  const std::string_view mark = string_after(source(), R"("snapshot":")");
  const bool is_streamed = normalized.role != "r" && (mark.empty() || mark == "false");
  normalized.kind =
      is_streamed ? NormalizedRecord::Kind::kStreamed : NormalizedRecord::Kind::kSnapshot;
  if (normalized.is_schema_change()) {
    // A schema change carries the row number of the preceding change.
    normalized.place.row = 0;
    replace_part(normalized.value, digits_after(source(), R"("row":)"), "0");
  }

  replace_part(normalized.value, string_after(source(), kSource), "");
  for (const char* time : {R"("ts_ms":)", R"("ts_us":)", R"("ts_ns":)"}) {
    replace_part(normalized.value, digits_after(after(source(), R"("query":)"), time), "0");
  }
}

void read_transaction(NormalizedRecord& normalized) {
  const std::string_view body =
      std::string_view(normalized.value).substr(normalized.value.rfind(kStatus));
  const std::string_view id = string_after(body, R"("id":")");
  normalized.kind = NormalizedRecord::Kind::kStreamed;
  normalized.role = string_after(body, kStatus);
  if (const std::string_view file = after(id, "file="); file.empty()) {
    normalized.place.gtid = id;
  } else {
    normalized.place.in_log = {std::string(file.substr(0, file.rfind(','))),
                               parse_number<uint64_t>(digits_after(id, ",pos=")).value_or(0)};
  }
}

// Returns whether the value is one of the connector's events.
bool read_value(NormalizedRecord& normalized) {
  if (const size_t source = normalized.value.rfind(kSource); source != kNone) {
    read_event(normalized, source);
  } else if (normalized.value.find(kStatus) != kNone) {
    read_transaction(normalized);
  }
  return normalized.kind != NormalizedRecord::Kind::kForeign;
}

NormalizedRecord normalize_json(std::optional<std::string_view> key,
                                std::optional<std::string_view> value,
                                const std::vector<Header>& headers,
                                const NormalizedRecord& previous) {
  NormalizedRecord normalized{.key = std::string(key.value_or("")),
                              .value = std::string(value.value_or(""))};
  for (const Header& header : headers) {
    const bool is_run_id = header.name == "__debezium.context.runId";
    normalized.headers += fmt::format("{}={} ", header.name, is_run_id ? "" : header.value);
  }
  if (!value) {
    normalized.kind = previous.kind;
    normalized.place = previous.place;
    normalized.role = "tombstone";
  } else if (!read_value(normalized)) {
    try {
      // A tool may have rewritten the record with spaces.
      normalized.value = to_text(parse_object(*value));
      read_value(normalized);
    } catch (const Error&) {
      return normalized;
    }
  }
  return normalized;
}

}  // namespace

bool SourcePosition::is_before(const Position& position) const {
  if (in_log.file.empty()) {
    const std::optional<GtidSet> own = GtidSet::parse(gtid);
    return own && position.gtids && position.gtids->contains(*own);
  }
  return in_log < position.in_log;
}

bool SourcePosition::is_before(const SourcePosition& other) const {
  return !in_log.file.empty() && std::tie(in_log, row) < std::tie(other.in_log, other.row);
}

std::string SourcePosition::to_string() const {
  return in_log.file.empty() ? gtid : fmt::format("{} row {}", in_log.to_string(), row);
}

uint64_t NormalizedRecord::content_hash() const {
  return std::hash<std::string>()(key + '\n' + value + '\n' + headers);
}

NormalizedRecord RecordNormalizer::normalize(std::optional<std::string_view> key,
                                             std::optional<std::string_view> value,
                                             std::vector<Header> headers,
                                             const NormalizedRecord& previous) const {
  const auto decoded = [&](std::optional<std::string_view> bytes, avro::Registry* registry,
                           const char* part, Buffer& json) {
    const std::optional<avro::Framed> framed =
        registry != nullptr && bytes ? registry->framing().split(*bytes, [&] { return headers; })
                                     : std::nullopt;
    if (!framed) {
      return bytes;
    }
    try {
      registry->append_as_json(json, *framed, waiter);
    } catch (const Blocked&) {
      throw;
    } catch (const Error&) {
      return bytes;  // reported later as a foreign record
    }
    // A pseudo-header makes the schema id part of the comparison, in a form that can be printed.
    std::erase_if(headers, [&](const Header& header) {
      return framed->has_id_in_header() && header.name == registry->framing().id_header();
    });
    headers.push_back({fmt::format("(the {}'s schema)", part),
                       framed->id < 0 ? "not in the registry" : std::to_string(framed->id)});
    return std::optional(json.view());
  };
  Buffer key_json;
  Buffer value_json;
  const auto key_text = decoded(key, key_registry.get(), "key", key_json);
  const auto value_text = decoded(value, value_registry.get(), "value", value_json);
  NormalizedRecord normalized = normalize_json(key_text, value_text, headers, previous);
  normalized.key_bytes = key.value_or("");
  return normalized;
}

}  // namespace binwake::compare
