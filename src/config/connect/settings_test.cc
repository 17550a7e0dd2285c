#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/error.h"
#include "config/connect/config_files.h"
#include "config/connect/reader.h"
#include "config/connect/secret_policy.h"
#include "config/connect/sections.h"
#include "config/redaction.h"
#include "config/time_parser.h"
#include "model/mysql_url.h"

namespace binwake::config {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::Pair;

// Empty if `action` throws no UsageError.
std::string usage_error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const UsageError& error) {
    return error.what();
  }
  return "";
}

TEST(Duration, AddsUpItsUnits) {
  const std::map<std::string, int64_t> cases = {
      {"0", 0}, {"30s", 30}, {"1h30m", 5400}, {"1.5h", 5400}, {"1w", 604'800}, {"2 days", 172'800}};
  for (const auto& [text, seconds] : cases) {
    EXPECT_EQ(parse_duration("--wait", text).count(), seconds) << text;
  }
}

TEST(Duration, NamesTheOptionForAnythingElse) {
  for (const char* text : {"", "30", "-5s", "5ms", "1y", "h", "5m ago"}) {
    EXPECT_THAT(usage_error_of([&] { parse_duration("--wait", text); }), HasSubstr("--wait is"))
        << text;
  }
}

TEST(MySqlUrl, TellsAnEmptyPasswordFromAMissingOne) {
  EXPECT_TRUE(MySqlUrl::parse("mysql://cdc:@db").has_password);
  EXPECT_FALSE(MySqlUrl::parse("mysql://cdc@db").has_password);
}

TEST(MySqlUrl, KeepsAnExplicitSslModeBesideAnAuthority) {
  EXPECT_EQ(MySqlUrl::parse("mysql://db?ssl-ca=ca.pem&ssl-mode=REQUIRED").endpoint.ssl_mode,
            SslMode::kRequired);
}

TEST(MySqlUrl, SaysWhatIsWrongWithoutThePassword) {
  const std::map<std::string, std::string> cases = {
      {"postgres://cdc:hunter2@db", "has to start with mysql://"},
      {"mysql://cdc:hunter2@/shop", "names no host"},
      {"mysql://cdc:hunter2@db:65536", "has a port that is not a number"},
      {"mysql://cdc:hunter2", "has a port that is not a number"},
      {"mysql://cdc:hunter2@db?ssl-mode=on", "ssl-mode is disabled"},
      {"mysql://db?password=hunter2", "parameters can be"}};
  for (const auto& each : cases) {
    EXPECT_THAT(usage_error_of([&] { MySqlUrl::parse(each.first); }),
                AllOf(HasSubstr(each.second), Not(HasSubstr("hunter2"))));
  }
}

TEST(Jaas, ReadsEitherQuoteAndSeveralLines) {
  EXPECT_THAT(
      parse_jaas_options("a.Module required\n\tusername='a\"b'\n\tpassword=\"\" debug=true;"),
      ElementsAre(Pair("debug", "true"), Pair("password", ""), Pair("username", "a\"b")));
  EXPECT_THAT(parse_jaas_options("a.Module required;"), IsEmpty());
  EXPECT_THAT(parse_jaas_options(R"(a.Module required password="x\";)"), IsEmpty());
}

TEST(ConfigText, NamesTheFirstLineThatIsNotUtf8) {
  // The second line of the last two starts like U+FFFD, and is cut short.
  for (const char* bytes : {"é\n\xE9\n\xE9", "\uFFFD\r\n\xFF", "\n\xEF\xBF\n\n", "\n\xEF\xBF"}) {
    EXPECT_THAT(usage_error_of([&] { decode_text(bytes, "f"); }), HasSubstr("f:2: this line"));
  }
}

TEST(Arguments, LoseOnlyTheirSecrets) {
  EXPECT_EQ(without_secrets("mysql://cdc:p@ss@db:3306/shop"), "mysql://cdc:***@db:3306/shop");
  EXPECT_EQ(without_secrets("database.password=a=b"), "database.password=***");
  EXPECT_EQ(without_secrets("column.mask.hash.SHA-256.with.salt.pepper=shop.a.b"),
            "column.mask.hash.SHA-256.with.salt.***=shop.a.b");
  EXPECT_EQ(without_secrets("mysql://cdc@db:3306/shop"), "mysql://cdc@db:3306/shop");
}

TEST(LegacyKeys, AreRenamedAndKeepTheirSpelling) {
  Diagnostics diagnostics;
  const Settings settings =
      rename_legacy_keys({{"database.history.kafka.topic", {"t"}}}, diagnostics);
  const Setting& topic = settings.at("schema.history.internal.kafka.topic");
  EXPECT_EQ(topic.value, "t");
  EXPECT_EQ(topic.written_as, "database.history.kafka.topic");
}

TEST(LegacyKeys, MayNotContradictAFilter) {
  Diagnostics diagnostics;
  rename_legacy_keys({{"table.blacklist", {"a"}}, {"table.exclude.list", {"b"}}}, diagnostics);
  EXPECT_THAT(diagnostics.errors, ElementsAre(HasSubstr("Put both lists in table.exclude.list")));
}

TEST(ImageVariables, BecomeKeysOnlyIfTheyNameKafka) {
  Settings variables = {{"CONNECT_A_B__C___D", {"1"}}, {"CONNECT_SERVICE_HOST", {"10.0.0.1"}}};
  EXPECT_TRUE(settings_of_variables(variables).empty());
  variables["CONNECT_BOOTSTRAP_SERVERS"] = {"kafka:9092"};
  EXPECT_THAT(settings_of_variables(variables),
              ElementsAre(testing::Key("a.b_c-d"), testing::Key("bootstrap.servers")));
}

TEST(Paths, AreInsideAFolderOnlyByWholeNames) {
  EXPECT_TRUE(is_within("/etc/kafka/a/b.pem", {"/var", "/etc/kafka"}));
  EXPECT_FALSE(is_within("/etc/kafka-old/b.pem", {"/etc/kafka"}));
  EXPECT_FALSE(is_within("/etc/kafka/../b.pem", {"/etc/kafka"}));
  EXPECT_TRUE(is_plain_path("/etc/kafka/..data/b.pem"));
  EXPECT_FALSE(is_plain_path("/etc/kafka/link/../b.pem"));
}

TEST(Placeholders, AreSecretOutsideLoginsUnlessTheirProviderIsPublic) {
  EXPECT_TRUE(may_hold_placeholders("database.password", "a${env:B}", {}));
  EXPECT_TRUE(may_hold_placeholders("database.hostname", "${env:B}", {}));
  EXPECT_FALSE(may_hold_placeholders("database.hostname", "${env:B}.example", {}));
  EXPECT_FALSE(may_hold_placeholders("topic.prefix", "${env:B}", {}));
  EXPECT_TRUE(may_hold_placeholders("topic.prefix", "${env:B}", {"env"}));
}

TEST(Reader, ReportsEachBadKeyOnceAndReturnsTheDefault) {
  const Settings settings = {{"good", {" 7 "}}, {"high", {"11", "f:2"}}, {"on", {"yes", "f:3"}}};
  Diagnostics diagnostics;
  Reader reader(settings, diagnostics);
  EXPECT_EQ(reader.number("good", 5, 1, 10), 7);
  EXPECT_EQ(reader.number("high", 5, 1, 10), 5);
  EXPECT_EQ(reader.number("high", 5, 1, 10), 5);
  EXPECT_TRUE(reader.flag("on", true));
  EXPECT_THAT(diagnostics.errors,
              ElementsAre(R"(f:2: high is "11": it has to be a whole number from 1 to 10)",
                          R"(f:3: on is "yes": it has to be one of true, false)"));
}

}  // namespace
}  // namespace binwake::config
