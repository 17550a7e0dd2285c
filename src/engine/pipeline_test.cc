#include "engine/pipeline.h"

#include <gmock/gmock.h>

namespace binwake::engine {
namespace {

using testing::ElementsAre;

const TablePtr kTable = std::make_shared<const Table>(
    Table{.id = {"d", "t"},
          .columns = {{.name = "open", .type = ColumnType::kText, .charset = "utf8mb4"},
                      {.name = "secret", .type = ColumnType::kText, .charset = "utf8mb4"}}});

// One row, whose two values are both the first byte.
class LetterLayout : public RowLayout {
 public:
  LetterLayout() : RowLayout(kTable) {}

  void decode(const EncodedRows& rows, RowScratch& /*scratch*/,
              const Visitor& visit) const override {
    const Value letter{.state = Value::State::kPresent, .bytes = rows.bytes.substr(0, 1)};
    const std::array row = {letter, letter};
    visit({.after = row});
  }
};

// Notes its calls: a row as its values, one from a worker in brackets, and an offset as a number.
class Recorder : public Destination {
 public:
  Connections open(DestinationContext& /*context*/) override { return {}; }
  void start(const std::optional<Checkpoint>& /*checkpoint*/) override {}
  void begin_transaction(const Origin& /*origin*/) override {}
  void end_transaction(const Origin& /*origin*/) override {}
  void begin_rows(const TablePtr& /*table*/, const Origin& /*origin*/) override {}
  size_t write(const RowChange& change) override {
    if (change.after[0].bytes == "!") {
      throw TransientError("lost");
    }
    calls.push_back(fmt::format("{}{}", change.after[0].bytes, change.after[1].bytes));
    return 1;
  }
  [[nodiscard]] bool applies_column_policy() const override { return has_workers; }
  [[nodiscard]] bool prepares_rows() const override { return has_workers; }
  std::unique_ptr<RowPreparer> new_preparer(size_t /*number*/) override {
    return std::make_unique<Preparer>(calls);
  }
  void truncate(const TablePtr& /*table*/, const Origin& /*origin*/) override {
    calls.emplace_back("truncate");
  }
  void change_schema(std::span<const SchemaChange> /*changes*/, const Origin& /*origin*/,
                     const Position& /*position*/) override {}
  void advance(const Offset& offset, bool /*is_urgent*/) override {
    calls.push_back(std::to_string(offset.resume.in_log.offset));
  }
  [[nodiscard]] const Offset& latest_offset() const override { return none_; }
  void idle() override {}
  bool commit() override { return true; }
  [[nodiscard]] uint64_t records_made() const override { return calls.size(); }

  bool has_workers = false;
  std::vector<std::string> calls;

 private:
  // Prepares a batch of one letter, on another thread only. Earlier letters take longer.
  class Preparer : public RowPreparer {
   public:
    explicit Preparer(std::vector<std::string>& calls) : calls_(calls) {}

    void plan(const ChangeBatch& /*batch*/) override { letter_ = 0; }
    void prepare(const ChangeBatch& batch) noexcept override {
      const char letter = batch.entries().back().rows.bytes[0];
      if (letter != '!' && std::this_thread::get_id() != source_thread_) {
        std::this_thread::sleep_for(Millis(2 * ('g' - letter)));
        letter_ = letter;
      }
    }
    Written write(size_t /*entry*/) override {
      if (letter_ != 0) {
        calls_.push_back({'[', letter_, ']'});
      }
      return {.is_whole = letter_ != 0};
    }

   private:
    std::vector<std::string>& calls_;
    std::thread::id source_thread_ = std::this_thread::get_id();
    char letter_ = 0;
  };

  Offset none_;
};

class StillClock : public Clock {
 public:
  [[nodiscard]] Instant now() const override { return Instant(Millis(1)); }
};

class PipelineTest : public testing::Test {
 protected:
  static constexpr size_t kWholeBatch = size_t{200} << 10;

  Pipeline& start(size_t workers) {
    destination.has_workers = workers > 0;
    pipeline_.emplace(spec, destination, log_).start_workers(workers, clock_);
    return *pipeline_;
  }
  void send(char letter, size_t bytes) {
    pipeline_->rows({std::make_shared<LetterLayout>(), std::string(bytes, letter)}, {});
    pipeline_->advance_offset({{{"log.1", ++offset_}}});
  }

  PipelineSpec spec;
  Recorder destination;

 private:
  Log log_;
  StillClock clock_;
  std::optional<Pipeline> pipeline_;
  uint64_t offset_ = 0;
};

TEST_F(PipelineTest, MasksForADestinationThatDoesNotDoItItself) {
  spec.format.column_rules.push_back(
      {.kind = ColumnRule::Kind::kMask, .columns = {Pattern("d.t.secret")}, .length = 3});
  start(0);
  send('a', 1);
  EXPECT_THAT(destination.calls, ElementsAre("a***", "1"));
}

TEST_F(PipelineTest, WritesWhatWorkersPrepareInOrderAndBeforeABarrier) {
  Pipeline& pipeline = start(2);
  for (const char letter : {'a', 'b', 'c', 'd'}) {
    send(letter, kWholeBatch);
  }
  send('e', 1);
  pipeline.truncate(kTable, {});
  EXPECT_THAT(destination.calls,
              ElementsAre("[a]", "1", "[b]", "2", "[c]", "3", "[d]", "4", "ee", "5", "truncate"));
}

TEST_F(PipelineTest, WritesDeferredRowsWhenTheSourceFails) {
  const auto source = [&] {
    send('a', 1);
    throw Error("failed");
  };
  EXPECT_THROW(start(2).run(source), Error);
  EXPECT_THAT(destination.calls, ElementsAre("aa", "1"));
}

TEST_F(PipelineTest, LetsNothingPassADeferredRowThatFailed) {
  Pipeline& pipeline = start(2);
  send('a', kWholeBatch);
  send('!', kWholeBatch);
  send('b', 1);
  EXPECT_THROW(pipeline.idle(), Outage);
  EXPECT_THROW(send('c', 1), Outage);
  EXPECT_THROW(pipeline.advance_offset({}), Outage);
  EXPECT_THROW(pipeline.truncate(kTable, {}), Outage);
  EXPECT_THAT(destination.calls, ElementsAre("[a]", "1"));
}

}  // namespace
}  // namespace binwake::engine
