#pragma once

#include "destination/record_destination.h"
#include "runtime/pipeline/destination_harness_test.h"
#include "state/stored_state.h"

namespace binwake::pipeline::simulation {

// The real RecordDestination, over a sink and stores that a subclass opens and that fail at random.
class RecordHarness : public DestinationHarness {
 public:
  explicit RecordHarness(FaultInjector& faults) : faults_(faults) {}

  std::unique_ptr<engine::Destination> open(const PipelineSpec& spec, const Clock& clock,
                                            Log& log) override {
    const auto open_faulty = [this, &spec] {
      destination::Outputs outputs = open_outputs();
      const auto offset =
          outputs.offsets->load_offset(state::offset_key(spec.name, spec.format.topic_prefix));
      if (std::ranges::count(possible_offsets_, offset) == 0) {
        throw Violation("the store has lost an offset: it holds {}", offset.value_or("none"));
      }
      possible_offsets_ = {offset};
      const auto stores = std::make_shared<FaultyStores>(outputs, faults_, possible_offsets_);
      return destination::Outputs{std::make_unique<FaultySink>(std::move(outputs.sink), faults_),
                                  stores, stores};
    };
    return std::make_unique<destination::RecordDestination>(spec, nullptr, open_faulty, clock, log);
  }

 private:
  virtual destination::Outputs open_outputs() = 0;

  FaultInjector& faults_;
  PossibleOffsets possible_offsets_ = {std::nullopt};
};

// Reads a record's value, in Debezium's JSON with no schema. Absent for a record of no row: a
// tombstone, a heartbeat, or a transaction's BEGIN or END.
inline std::optional<Event> parse_event(std::string_view value) {
  if (!value.starts_with(R"({"before":)")) {
    return std::nullopt;
  }
  const auto past = [](std::string_view text, std::string_view lead) {
    return text.substr(text.find(lead)).substr(lead.size());
  };
  const auto number = [&](std::string_view image, std::string_view lead) {
    return std::stoll(std::string(past(image, lead).substr(0, 10)));
  };
  Event event{static_cast<Operation>(past(value, R"("op":")").at(0))};
  event.key.table = past(value, R"("table":")").starts_with(kTableNames[0]) ? 0 : 1;
  event.key.id = number(value, R"("id":)");
  if (const auto image = past(value, R"("before":)"); !image.starts_with("null")) {
    event.before = number(image, R"("version":)");
  }
  if (const auto image = past(value, R"("after":)"); !image.starts_with("null")) {
    event.after = number(image, R"("version":)");
  }
  return event;
}

}  // namespace binwake::pipeline::simulation
