#include "base/user_message.h"

#include <gtest/gtest.h>

#include "base/error.h"

namespace binwake {
namespace {

using enum FrontEnd;

constexpr SettingId kSkip{.connect = "column.exclude.list", .apply = "--skip-column"};

TEST(UserMessage, SpellsASettingThroughEveryWrappingError) {
  const Error inner("no value{}", UserMessage(". Use {}", kSkip).or_else(""));
  const Error outer("at {}: {}", 4, inner.message());
  EXPECT_STREQ(outer.what(), "at 4: no value. Use column.exclude.list");
  EXPECT_EQ(outer.message().in(kApi).text(), outer.what());
  EXPECT_EQ(outer.message().in(kApply).text(), "at 4: no value. Use --skip-column");
  EXPECT_EQ(outer.message().or_else("unused").in(kTail).text(), "at 4: no value");
}

TEST(UserMessage, ShowsConnectsWordsOnlyToAConnectorsUser) {
  constexpr SettingId kKey{.connect = "message.key.columns", .pipeline = "--key"};
  const UserMessage message("Set {}{}", kKey, UserMessage(" on the worker").for_pipeline(""));
  for (const FrontEnd front_end : {kConnect, kApi}) {
    EXPECT_EQ(message.in(front_end).text(), "Set message.key.columns on the worker");
  }
  for (const FrontEnd front_end : {kPipeline, kTail, kApply}) {
    EXPECT_EQ(message.in(front_end).text(), "Set --key");
  }
}

TEST(UserMessage, TakesNoTextForASetting) {
  const std::string name = UserMessage("{} {{}} {{0}}", kSkip).in(kConnect).text();
  const UserMessage message = UserMessage("table {}", UserMessage("{}", name)).or_else("unused");
  for (const FrontEnd front_end : {kConnect, kApi, kTail, kApply}) {
    EXPECT_EQ(message.in(front_end).text(), "table column.exclude.list {} {0}");
    EXPECT_TRUE(message.in(front_end).settings().empty());
  }
}

}  // namespace
}  // namespace binwake
