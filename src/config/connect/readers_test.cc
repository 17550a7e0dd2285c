#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "base/error.h"
#include "config/connect/config_files.h"
#include "config/connect/sections.h"
#include "model/mysql_url.h"

namespace binwake::config {
namespace {

using Values = std::map<std::string, std::string>;

Values values_of(decltype(read_properties) read, std::string_view bytes) {
  Settings settings;
  Diagnostics diagnostics;
  read(decode_text(bytes, "f"), "f", settings, diagnostics);
  Values values;
  for (const auto& [key, setting] : settings) {
    values[key] = setting.value;
  }
  return values;
}

TEST(Properties, FollowJavasRules) {
  const char* text =
      "# comment \\\n"
      "  ! another\n"
      "a = 1\n"
      "b:x=y # not a comment\n"
      "c  two \\\n    lines\n"
      "d\\ e=\\u00e9\\uD83D\\uDE00\\t\\\\\n"
      "a=\n";
  EXPECT_EQ(
      values_of(read_properties, text),
      (Values{{"a", ""}, {"b", "x=y # not a comment"}, {"c", "two lines"}, {"d e", "é😀\t\\"}}));
}

TEST(Properties, RefuseABrokenEscape) {
  for (const char* text : {R"(a=\u00)", R"(a=\u00e)", R"(a=\uD83D)", R"(a=\uD83D\u0041)",
                           R"(a=\uDE00\uD83D)", R"(a=\uD83D\uDE)"}) {
    EXPECT_TRUE(values_of(read_properties, text).empty()) << text;
  }
}

TEST(Properties, AreReadWithAnyLineEndsAndAByteOrderMark) {
  for (const char* bytes : {"a=é😀", "a=é😀\n", "a=é😀\r\n", "\uFEFFa=é😀\r"}) {
    EXPECT_EQ(values_of(read_properties, bytes), (Values{{"a", "é😀"}}));
  }
  EXPECT_EQ(decode_text("", "f"), "");
}

TEST(ConfigText, IsRefusedUnlessItIsUtf8) {
  using namespace std::string_view_literals;
  for (const std::string_view bytes :
       {"a=\xE9"sv, "a=\xC3"sv, "a=\xC0\xAF"sv, "a=\xED\xA0\x80"sv, "a=\xF5\xB0\xB1\xB2"sv,
        "\xFF\xFE\x61\0=\0"sv, "\xFE\xFF\0a\0="sv, "a\0=\0"sv}) {
    EXPECT_THROW(decode_text(bytes, "f"), UsageError);
  }
}

TEST(Properties, AnyEscapedValueComesBack) {
  EXPECT_TRUE(rc::check([](const std::vector<uint8_t>& codes) {
    std::string value;
    std::string text = "key=";
    for (const uint8_t code : codes) {
      value += static_cast<char>(code % 128);
      text += fmt::format("\\u{:04x}{}", code % 128, code > 200 ? "\\\r\n  " : "");
    }
    RC_ASSERT(values_of(read_properties, text).at("key") == value);
  }));
}

TEST(ConnectorJson, IsWrappedOrFlat) {
  const Values expected{{"name", "c"}, {"n", "3306"}, {"on", "true"}};
  EXPECT_EQ(values_of(read_connector_json,
                      R"({"name": "c", "config": {"n": 3306, "on": true}, "tasks": []})"),
            expected);
  EXPECT_EQ(
      values_of(read_connector_json, R"({"name": "c", "n": "3306", "on": "true", "x": null})"),
      expected);
}

TEST(Jaas, ReadsQuotedAndBareValues) {
  EXPECT_EQ(parse_jaas_options(R"(a.Module required username = app password="a\"b; c=d";)"),
            (Values{{"username", "app"}, {"password", "a\"b; c=d"}}));
  EXPECT_TRUE(parse_jaas_options(R"(a.Module required username="app password=x;)").empty());
}

TEST(MySqlUrl, TakesPasswordsEscapedOrNot) {
  const auto url = MySqlUrl::parse("mysql://a%40b:p@s/s:%2F%z@[::1]:3307/shop?ssl-ca=ca.pem");
  EXPECT_EQ(url.endpoint.user, "a@b");
  EXPECT_EQ(url.endpoint.password, "p@s/s:/%z");
  EXPECT_EQ(url.endpoint.address(), "[::1]:3307");
  EXPECT_EQ(url.database, "shop");
  EXPECT_EQ(url.endpoint.ssl_mode, SslMode::kVerifyCa);
}

TEST(MySqlUrl, TakesOnlyItsOwnUsersPasswordFromAnOptionFile) {
  const char* file = "[mysqld]\npassword=no\n[client]\nuser=a # me\npassword='x#\\sy'\n";
  auto own = MySqlUrl::parse("mysql://host");
  own.complete_from_option_file(file);
  EXPECT_EQ(own.endpoint.user + '/' + own.endpoint.password, "a/x# y");
  auto other = MySqlUrl::parse("mysql://b@host");
  other.complete_from_option_file(file);
  EXPECT_FALSE(other.has_password);
}

}  // namespace
}  // namespace binwake::config
