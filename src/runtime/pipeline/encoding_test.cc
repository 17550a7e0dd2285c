#include "runtime/pipeline/encoding.h"

#include <gmock/gmock.h>

#include "base/error.h"

namespace binwake::pipeline {
namespace {

PipelineSpec spec_with_mask(const std::string& setting) {
  PipelineSpec spec;
  spec.encoding.transforms = {
      {"mask",
       {{"type", "org.apache.kafka.connect.transforms.ReplaceField$Value"}, {setting, "email"}}}};
  return spec;
}

TEST(Encoding, IsBuiltFromAPlainSpec) {
  EXPECT_EQ(build_encoding({}).chain, nullptr);
  const Encoding encoding = build_encoding(spec_with_mask("exclude"));
  EXPECT_TRUE(encoding.chain->hides("email"));
  EXPECT_FALSE(encoding.chain->hides("name"));
}

TEST(Encoding, RefusesATypoThatNoFrontEndHasReported) {
  EXPECT_THAT([] { build_encoding(spec_with_mask("exlude")); },
              testing::ThrowsMessage<UsageError>(
                  testing::HasSubstr("transforms.mask.exlude is no setting")));
}

}  // namespace
}  // namespace binwake::pipeline
