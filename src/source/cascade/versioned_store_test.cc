#include "source/cascade/versioned_store.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <unistd.h>

#include <map>

namespace binwake::cascade {
namespace {

using Contents = std::map<std::string, std::string>;

class VersionedStoreTest : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(folder); }

  const std::filesystem::path folder =
      std::filesystem::path(testing::TempDir()) / ("store-" + std::to_string(getpid()));
};

Contents contents_of(VersionedStore& store) {
  Contents contents;
  for (auto& [key, value] : store.scan("k", "", SIZE_MAX)) {
    contents[key] = value;
  }
  return contents;
}

void change_at_random(VersionedStore& store, Contents& model) {
  const std::string key = 'k' + std::to_string(*rc::gen::inRange(0, 8));
  const auto old = model.extract(key);
  if (old && *rc::gen::arbitrary<bool>()) {
    store.erase(key, old.mapped(), key.size());
    return;
  }
  model[key] = std::to_string(store.unique_number());
  store.put(key, model[key], old ? std::optional<std::string_view>(old.mapped()) : std::nullopt,
            key.size());
}

TEST_F(VersionedStoreTest, GoesBackToTheLastCheckpointsAndToAnyLaterChange) {
  EXPECT_TRUE(rc::check([&] {
    auto store = VersionedStore::create(folder);
    Contents model;
    std::map<uint64_t, Contents> states{{0, {}}};
    uint64_t checkpoint = 0;
    for (int step = 0; step < 30; ++step) {
      const int choice = *rc::gen::resize(100, rc::gen::inRange(0, 12));
      const auto later = std::next(
          states.find(checkpoint),
          *rc::gen::inRange<long>(0, std::distance(states.find(checkpoint), states.end())));
      if (choice == 0) {
        const uint64_t id = store->id();
        store.reset();
        store = VersionedStore::open(folder, id, checkpoint);
        RC_ASSERT(store != nullptr);
        states.erase(states.upper_bound(checkpoint), states.end());
      } else if (choice == 1) {
        store->roll_back(later->first);
        states.erase(std::next(later), states.end());
      } else if (choice <= 3) {
        store->commit(checkpoint = later->first);
      } else {
        model = states.rbegin()->second;
        change_at_random(*store, model);
        states[store->sequence()] = model;
        const std::string group = 'k' + std::to_string(*rc::gen::inRange(0, 8));
        RC_ASSERT(store->scan_group(group, "", 2).size() == model.count(group));
      }
      if (choice % 2 == 0 || choice == 1) {
        RC_ASSERT(contents_of(*store) == states.rbegin()->second);
      }
    }
  }));
}

TEST_F(VersionedStoreTest, RefusesACheckpointThatItCannotReach) {
  auto store = VersionedStore::create(folder);
  const uint64_t id = store->id();
  for (const char* key : {"k1", "k2", "k3", "k4"}) {
    store->put(key, "");
    store->commit(store->sequence());
  }
  EXPECT_EQ(VersionedStore::open(folder, id, 4), nullptr) << "it is in use";
  store.reset();
  EXPECT_EQ(VersionedStore::open(folder, id + 1, 4), nullptr);
  EXPECT_EQ(VersionedStore::open(folder, id, 1), nullptr) << "the undo log is trimmed";
  EXPECT_EQ(VersionedStore::open(folder, id, 5), nullptr);

  store = VersionedStore::open(folder, id, 3);
  store->put("k5", "");
  store->commit(store->sequence());
  store.reset();
  EXPECT_EQ(VersionedStore::open(folder, id, 4), nullptr) << "that change was undone";
  EXPECT_EQ(contents_of(*VersionedStore::open(folder, id, 5)),
            (Contents{{"k1", ""}, {"k2", ""}, {"k3", ""}, {"k5", ""}}));
}

TEST_F(VersionedStoreTest, KeepsADiscardedPrefixWhileACheckpointNeedsIt) {
  const auto store = VersionedStore::create(folder);
  store->put("k1", "");
  store->put("l1", "");
  store->discard_prefix("k");
  store->commit(2);
  store->commit(3);
  EXPECT_EQ(contents_of(*store).size(), 1);
  store->commit(3);
  store->commit(3);
  EXPECT_TRUE(contents_of(*store).empty());
  EXPECT_TRUE(store->get("l1"));
}

}  // namespace
}  // namespace binwake::cascade
