#include <gtest/gtest.h>
#include <libdeflate.h>
#include <rapidcheck.h>

#include "base/binary_text.h"
#include "source/binlog/binary_json.h"
#include "source/binlog/column_values.h"
#include "source/binlog/control_events.h"
#include "source/binlog/event.h"
#include "source/binlog/table_map.h"

namespace binwake::binlog {
namespace {

std::string hex(std::string_view digits) {
  return parse_hex(digits).value();
}

std::string event_bytes(EventType type, std::string_view body, uint32_t end = 0) {
  std::string bytes;
  append_little(bytes, 0, 4);
  append_little(bytes, static_cast<uint8_t>(type), 1);
  append_little(bytes, 1, 4);
  append_little(bytes, kHeaderSize + body.size() + 4, 4);
  append_little(bytes, end, 4);
  append_little(bytes, 0, 2);
  bytes += body;
  append_little(bytes, libdeflate_crc32(0, bytes.data(), bytes.size()), 4);
  return bytes;
}

TEST(EventParser, NoticesEveryFlippedBit) {
  const std::string bytes = event_bytes(EventType::kXid, "12345678");
  EXPECT_EQ(EventParser().parse(bytes).body, "12345678");
  for (size_t bit = 0; bit < 8 * bytes.size(); ++bit) {
    std::string damaged = bytes;
    damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ (1 << (bit % 8)));
    EXPECT_THROW(EventParser().parse(damaged), Error) << bit;
  }
}

TEST(QueryEvent, ReadsOnPastMariaDbsMapOfCollations) {
  const std::string collation_map = hex("83022100000824000009");
  const std::string latin1_client = hex("04080008002d00");
  const std::string status = collation_map + latin1_client + hex("0503") + "UTC";
  std::string body(11, '\0');
  append_little(body, status.size(), 2);
  body += status + '\0' + "DROP TABLE caf\xE9";
  const QueryEvent query = QueryEvent::parse({.type = EventType::kQuery, .body = body});
  EXPECT_EQ(query.text_in_utf8(), "DROP TABLE café");
  EXPECT_EQ(query.time_zone, "UTC");
}

// Returns where the event starts.
uint64_t place(LogTracker& tracker, EventType type, uint32_t end) {
  const std::string bytes = event_bytes(type, "12345678", end);
  Event event = EventParser().parse(bytes);
  tracker.place(event);
  return event.offset;
}

TEST(LogTracker, StaysWhenTheHeadOfAFileIsSentAgain) {
  LogTracker tracker({"b.000001", 5000});
  for (const uint32_t end : {0U, 296U}) {
    place(tracker, EventType::kStartEncryption, end);
    EXPECT_EQ(tracker.position().offset, 5000) << end;
  }
}

TEST(LogTracker, CountsTheSizesOfEventsThatStateNoEnd) {
  LogTracker tracker({"b.000001", 5000});
  EXPECT_EQ(place(tracker, EventType::kTableMap, 0), 5000);
  EXPECT_EQ(place(tracker, EventType::kWriteRowsV1, 0), 5031);
  EXPECT_EQ(place(tracker, EventType::kXid, 5093), 5062);
  EXPECT_EQ(tracker.position().offset, 5093);
}

TEST(LogTracker, CountsPastFourGigabytes) {
  LogTracker tracker({"b.000001", UINT32_MAX - 10});
  EXPECT_EQ(place(tracker, EventType::kXid, 20), UINT32_MAX - 10);
  EXPECT_EQ(tracker.position().offset, (uint64_t{1} << 32) + 20);
}

TEST(Decimal, ReadsBothSigns) {
  for (const auto& [digits, expected] :
       {std::pair{"810DFB38D204D2", "1234567890.1234"},
        std::pair{"7EF204C72DFB2D", "-1234567890.1234"}, std::pair{"80000000000005", "0.0005"}}) {
    const std::string bytes = hex(digits);
    Cursor in(bytes);
    Buffer text;
    read_decimal(in, 14, 4, text);
    EXPECT_EQ(text.view(), expected);
  }
}

const std::string kDocument =
    hex("0001000C000B000100050700"
        "61");

TEST(BinaryJson, ReadsAnObject) {
  Buffer text;
  append_binary_json(text, kDocument);
  EXPECT_EQ(text.view(), R"({"a":7})");
}

TEST(BinaryJson, RefusesAnArrayThatHoldsItself) {
  const std::string bytes = hex("0201000700020000");
  Buffer text;
  EXPECT_THROW(append_binary_json(text, bytes), Error);
}

// The sanitizers are the judges here: anything but a result or an Error ends the test.
TEST(Decoders, AnyBytesGiveAResultOrAnError) {
  size_t refused = 0;
  const auto attempt = [&](const auto& read) {
    try {
      read();
    } catch (const Error&) {
      ++refused;
    }
  };
  EXPECT_TRUE(rc::check([&](const std::vector<char>& noise, uint8_t place) {
    const std::string_view bytes(noise.data(), noise.size());
    const std::string document = kDocument.substr(0, place % kDocument.size()) += bytes;
    Buffer text;
    attempt([&] { append_binary_json(text, document); });
    attempt([&] { TableMap::parse(bytes); });
    attempt([&] { QueryEvent::parse({.type = EventType::kQuery, .body = bytes}); });
    attempt([&] { GtidEvent::parse({.type = EventType::kTaggedGtid, .body = bytes}); });
  }));
  EXPECT_GT(refused, 0);
}

}  // namespace
}  // namespace binwake::binlog
