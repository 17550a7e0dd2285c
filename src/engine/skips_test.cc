#include "engine/skips.h"

#include <gtest/gtest.h>

namespace binwake::engine {
namespace {

using enum SkipNote::State;

struct NoteStore : StateStore {
  std::optional<Checkpoint> load_checkpoint() override { return {}; }
  void store_checkpoint(const Offset& /*offset*/) override {}
  void read_history(const std::function<void(HistoryRecord)>& /*visit*/,
                    const std::function<void(const ColumnNote&)>& /*visit_note*/) override {}
  std::vector<SnapshotNote> read_jobs() override { return {}; }
  std::vector<SnapshotNote> read_requests() override { return {}; }
  void append_schema(std::span<const SchemaChange> /*changes*/, const Position& /*at*/) override {}
  void append_jobs(const std::vector<SnapshotNote>& /*notes*/, const Position& /*at*/) override {}
  void append_column_notes(std::span<const ColumnNote> /*notes*/) override {}
  void append_skip(const SkipNote& note, const Position& /*at*/) override { last = note; }
  [[nodiscard]] std::string how_to_skip(BadEvent::Kind /*kind*/) const override { return {}; }
  [[nodiscard]] Error missing_history() const override { return Error("no history"); }

  SkipNote last;
};

// Whether a run that has restored `note` goes past `fault`, whose message has new words.
bool covers(const SkipNote& note, const Fault& fault, const std::string& place = "log.1:4") {
  const std::set<BadEvent::Kind> none;
  Log log;
  log.set_level(Log::Level::kOff);
  NoteStore store;
  Skips skips(none, log);
  skips.restore(note);
  try {
    skips.skip_or_stop({BadEvent::Kind::kMissingRows, place, Error(fault, "new words")}, store, {});
  } catch (const Blocked&) {
    return false;
  }
  EXPECT_EQ(store.last.fault, fault);
  return true;
}

TEST(Skips, CoverOnlyTheAllowedPlaceAndFaultInAnyWords) {
  const Fault fault{"unread_ddl", "shop.a"};
  const SkipNote note{kAllowed, "log.1:4", "the server logged an incident", fault};
  EXPECT_TRUE(covers(note, fault));
  EXPECT_FALSE(covers(note, fault, "log.1:5"));
  EXPECT_FALSE(covers(note, {"unread_ddl", "shop.b"}));
  EXPECT_FALSE(covers(note, {"unknown_definition", "shop.a"}));
  EXPECT_FALSE(covers(note, {"incident"}));
  EXPECT_FALSE(covers({kBlocked, note.place, note.cause, fault}, fault));
}

TEST(Skips, OfEarlierReleasesCoverOnlyTheirOwnFault) {
  const std::vector<std::pair<std::string, Fault>> stored = {
      {"the server logged an incident (a\nb), so changes are missing. Take", {"incident"}},
      {"a change to some table was logged as a statement, without", {"statement_without_rows"}},
      {"a change to table s.t1 was logged as a statement", {"statement_without_rows", "s.t1"}},
      {"a change to table s.t2 was logged as a statement", {"statement_without_rows", "s.t2"}},
      {"an event of the unknown type 99 may carry data", {"unknown_event"}},
      {"the definition that table s.t1 had here is not known", {"unknown_definition", "s.t1"}},
      {"table s.t1 differs from its known definition: it has", {"outdated_definition", "s.t1"}},
      {"in a row of table s.t1: column c holds label number 3", {"unknown_label", "s.t1.c"}},
      {"in a row of table s.t1: damaged data: rows of no columns", {"other", "s.t1"}},
      {"a record of 2000000 bytes for the topic p.s.t is over the", {"record_too_large", "p.s.t"}},
      {"the row image leaves out column s.t.c, so its value", {"column_not_logged", "s.t.c"}},
      {"the transform x cannot take a record of the topic p: it", {"transform_failed", "x.p"}},
      {"Cast cannot turn a string in the field v into int32. Correct", {"cast_failed", "v"}},
      {"Cast cannot turn a string in the field w into int32. Correct", {"cast_failed", "w"}},
      {"TimezoneConverter cannot read a TIMESTAMP that was cut. Leave", {"cut_timestamp"}},
      {"TimestampConverter cannot take a number of 2^63 or more", {"time_too_large"}},
      {"the field v does not fit TimestampConverter's format. Correct",
       {"time_not_in_format", "v"}},
      {"the field v holds half of a surrogate pair, which", {"half_surrogate", "v"}},
      {"the value holds half of a surrogate pair, which", {"half_surrogate"}},
      {"the field v is null, which its Avro schema forbids", {"null_in_avro", "v"}},
      {"words that no release has a code for", {}}};
  for (const auto& [cause, own] : stored) {
    for (const auto& [other_cause, fault] : stored) {
      EXPECT_EQ(covers({kAllowed, "log.1:4", cause}, fault), fault == own)
          << cause << " / " << other_cause;
    }
  }
}

}  // namespace
}  // namespace binwake::engine
