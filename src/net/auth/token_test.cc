#include "net/auth/token.h"

#include <gtest/gtest.h>

#include "base/file.h"

namespace binwake::auth {
namespace {

TEST(TokenFile, MayStartWithAByteOrderMark) {
  const File file = File::in_memory("\uFEFFtoken\r\n");
  EXPECT_EQ(fetch_token({TokenFile{file.own_path()}}, {}).value, "token");
}

}  // namespace
}  // namespace binwake::auth
