// The contract of a destination, as a seeded simulation: under crashes, power cuts, stops,
// reconnects and failing calls, no checkpoint passes what is durable, and the replayed output
// equals the tables. RC_PARAMS=seed=N chooses the schedules.
//
// To hold another destination to it, implement DestinationHarness and add a line to kDestinations,
// or to kOnServers if it needs a server.
#include <gmock/gmock.h>
#include <rapidcheck/detail/Configuration.h>

#include "runtime/pipeline/file_destination_test.h"
#include "runtime/pipeline/kafka_harness_test.h"
#include "runtime/pipeline/memory_destination_test.h"
#include "runtime/pipeline/mysql_harness_test.h"
#include "runtime/pipeline/simulation_test.h"

namespace binwake::pipeline::simulation {
namespace {

using testing::HasSubstr;
using Defect = MemoryDestination::Defect;
using Mode = MemoryDestination::Mode;

MakeHarness in_memory(Mode mode, Defect defect = Defect::kNone) {
  return [=](Random& random, FaultInjector& faults) {
    return std::make_unique<MemoryDestination>(random, faults, mode, defect);
  };
}

std::unique_ptr<DestinationHarness> in_files(Random& /*random*/, FaultInjector& faults) {
  return std::make_unique<FileDestination>(faults);
}

MakeHarness on_kafka(bool is_exactly_once) {
  return [=](Random& /*random*/, FaultInjector& faults) {
    return std::make_unique<KafkaHarness>(faults, is_exactly_once);
  };
}

// Empty if the schedule breaks no guarantee, and throws nothing else.
std::string find_violation(const Workload& workload, const MakeHarness& make_harness, uint64_t seed,
                           Coverage& coverage) {
  try {
    Simulation(workload, make_harness, seed, coverage).run();
    return "";
  } catch (const std::exception& failure) {
    return failure.what();
  }
}

struct TestedDestination {
  std::string name;
  MakeHarness make_harness;
  // For each workload.
  unsigned schedules = 0;
  // Situations that cannot come up with it.
  std::set<std::string> impossible;
  // Each start takes it too long to go on until the rare situations have come up.
  bool is_slow = false;
};

void PrintTo(const TestedDestination& destination, std::ostream* out) {
  *out << destination.name;
}

const std::vector<TestedDestination> kDestinations = {
    {"AtLeastOnce", in_memory(Mode::kAtLeastOnce), 35},
    {"ExactlyOnce", in_memory(Mode::kTransactional), 35},
    {"FileAndSqlite", in_files, 6},
};

// `make test-contract` starts their servers.
const std::vector<TestedDestination> kOnServers = {
    {"Mysql",
     [](Random& /*random*/, FaultInjector& /*faults*/) { return std::make_unique<MysqlHarness>(); },
     5,
     {"fault in send", "fault in store_offset", "fault in append_history",
      "resume inside a transaction"}},
    {"Kafka", on_kafka(false), 3, {}, true},
    {"KafkaExactlyOnce", on_kafka(true), 3, {}, true},
};

class DeliveryContract : public testing::TestWithParam<TestedDestination> {
 protected:
  // Runs the destination's share of schedules, and more until each of `situations` has come up.
  static void simulate(const Workload& workload, const std::vector<std::string>& situations) {
    constexpr unsigned kSchedulesMax = 1000;
    const uint64_t seed = rc::detail::configuration().testParams.seed;
    Random seeds(seed);
    Coverage coverage;
    const auto is_covered = [&](const std::string& each) {
      return GetParam().is_slow || coverage.contains(each) || GetParam().impossible.contains(each);
    };
    for (unsigned schedule = 0;
         schedule < GetParam().schedules || !std::ranges::all_of(situations, is_covered);
         ++schedule) {
      ASSERT_LT(schedule, kSchedulesMax)
          << "only these came up: " << testing::PrintToString(coverage);
      ASSERT_EQ(find_violation(workload, GetParam().make_harness, seeds.below(SIZE_MAX), coverage),
                "")
          << "in schedule " << schedule << " of RC_PARAMS=seed=" << seed;
    }
  }
};

TEST_P(DeliveryContract, HoldsForTheStream) {
  simulate({}, {"fault in send", "fault in store_offset", "fault in append_history",
                "crash inside a transaction", "stop inside a transaction"});
}

TEST_P(DeliveryContract, HoldsForPartlyPublishedTransactions) {
  simulate({.transactions = 6, .has_large_transactions = true}, {"resume inside a transaction"});
}

TEST_P(DeliveryContract, HoldsAcrossReconnects) {
  simulate({.transactions = 6, .has_large_transactions = true, .has_reconnects = true},
           {"reconnect inside a transaction", "reconnect between transactions"});
}

TEST_P(DeliveryContract, HoldsForAnInitialSnapshot) {
  simulate({.transactions = 6, .has_reconnects = true, .snapshot = SnapshotKind::kInitial},
           {"resume inside a table", "crash inside a chunk", "stop inside a chunk",
            "reconnect inside a chunk"});
}

TEST_P(DeliveryContract, HoldsForAnIncrementalSnapshot) {
  simulate(
      {.transactions = 6,
       .has_large_transactions = true,
       .has_reconnects = true,
       .snapshot = SnapshotKind::kIncremental},
      {"resume inside a table", "resume inside a transaction", "crash after a snapshot's end"});
}

// With next to no stream, which would bring a checkpoint of its own soon after the last chunk.
TEST_P(DeliveryContract, HoldsForAnIncrementalSnapshotOfIdleTables) {
  simulate({.transactions = 1, .snapshot = SnapshotKind::kIncremental},
           {"crash after a snapshot's end"});
}

INSTANTIATE_TEST_SUITE_P(Simulation, DeliveryContract, testing::ValuesIn(kDestinations),
                         testing::PrintToStringParamName());

INSTANTIATE_TEST_SUITE_P(OnServers, DeliveryContract, testing::ValuesIn(kOnServers),
                         testing::PrintToStringParamName());

std::string first_violation_by(Mode mode, Defect defect) {
  Coverage coverage;
  std::string violation;
  for (uint64_t seed = 0; seed < 100 && violation.empty(); ++seed) {
    violation = find_violation({}, in_memory(mode, defect), seed, coverage);
  }
  return violation;
}

TEST(Simulation, NoticesASinkThatAcknowledgesEarly) {
  EXPECT_THAT(first_violation_by(Mode::kAtLeastOnce, Defect::kAcknowledgesEarly),
              HasSubstr("the checkpoint has passed the missing"));
}

TEST(Simulation, NoticesASinkThatDoesNotSync) {
  EXPECT_THAT(first_violation_by(Mode::kAtLeastOnce, Defect::kIgnoresSync),
              HasSubstr("the checkpoint has passed the missing"));
}

TEST(Simulation, NoticesAStoreThatDoesNotSync) {
  EXPECT_THAT(first_violation_by(Mode::kAtLeastOnce, Defect::kForgetsOffset),
              HasSubstr("the store has lost an offset"));
}

TEST(Simulation, NoticesRecordsOfAnAbortedTransaction) {
  EXPECT_THAT(first_violation_by(Mode::kTransactional, Defect::kKeepsAbortedRecords),
              HasSubstr("was committed without its offset"));
}

}  // namespace
}  // namespace binwake::pipeline::simulation
