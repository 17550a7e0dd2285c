#include "runtime/worker/pipeline_secrets.h"

#include <gtest/gtest.h>

namespace binwake::worker {
namespace {

using config::native::Values;

Values pipeline_with(const std::string& source, const std::string& salt) {
  Values values;
  values["source"].push_back({.text = source});
  values["mask-salt"].push_back({.text = salt});
  return values;
}

bool keeps_secrets(const std::string& source, const std::string& salt) {
  Values given = pipeline_with(source, salt);
  config::Diagnostics diagnostics;
  restore_masked_secrets(given, pipeline_with("mysql://u:secret@db/shop", "pepper"), diagnostics);
  return diagnostics.errors.empty();
}

bool may_refer(const std::string& registry) {
  Values values;
  values["avro"].push_back({.text = registry});
  config::Diagnostics diagnostics;
  check_reference_places(values, diagnostics);
  return diagnostics.errors.empty();
}

TEST(PipelineSecrets, AreNotKeptForAUserThatLooksLikeTheStoredHost) {
  EXPECT_TRUE(keeps_secrets("mysql://u:********@db/stock", "********"));
  EXPECT_FALSE(keeps_secrets("mysql://db/shop:********@other/shop", "own"));
  EXPECT_FALSE(keeps_secrets("mysql://db/shop:own@other/shop", "********"));
}

TEST(PipelineSecrets, MayNotBeReferredToInAPath) {
  EXPECT_TRUE(may_refer("https://u:${SECRET}@registry"));
  EXPECT_TRUE(may_refer("https://u@example.org:${SECRET}@registry"));
  EXPECT_FALSE(may_refer("https://registry/u:${SECRET}@registry"));
}

}  // namespace
}  // namespace binwake::worker
