#include "source/cascade/collations.h"

#include <algorithm>

#include "base/binary_text.h"
#include "base/text.h"

namespace binwake::cascade {
namespace {

constexpr char kFirstPrintable = ' ';
constexpr char kLastPrintable = '~';

std::string in_collation(const std::string& expression, std::string_view text) {
  Buffer digits;
  append_hex(digits, text);
  return fmt::format(fmt::runtime(expression), digits.view());
}

std::string concatenated(const std::array<std::string, 128>& weights, std::string_view text) {
  std::string key;
  for (const char c : text) {
    key += weights[static_cast<uint8_t>(c)];
  }
  return key;
}

}  // namespace

std::vector<std::string> Collations::ask(const Weights& weights,
                                         const std::vector<std::string>& texts) {
  std::vector<std::string> items;
  items.reserve(texts.size());
  for (const std::string& text : texts) {
    items.push_back("WEIGHT_STRING(" + in_collation(weights.expression, text) + ')');
  }
  connection_.use([&](mysql::Connection& connection) {
    items = connection.query("SELECT " + join(items, ", ")).at(0);
  });
  return items;
}

Collations::Weights Collations::load(const std::string& charset, const std::string& collation) {
  Weights weights{fmt::format("CONVERT(_utf8mb4 X'{{}}' USING {}) COLLATE {}", quote_name(charset),
                              quote_name(collation))};
  // Each character, and then all pairs with it, in which a contraction such as "ch" would show.
  std::vector<std::string> texts;
  for (char first = kFirstPrintable; first <= kLastPrintable; ++first) {
    texts.emplace_back(1, first);
    std::string& pairs = texts.emplace_back();
    for (char second = kFirstPrintable; second <= kLastPrintable; ++second) {
      pairs.append({first, second});
    }
  }
  const std::vector<std::string> keys = ask(weights, texts);
  std::array<std::string, 128> ascii;
  for (size_t i = 0; i < texts.size(); i += 2) {
    ascii.at(static_cast<uint8_t>(texts[i][0])) = keys.at(i);
  }
  if (std::ranges::equal(texts, keys, {},
                         [&](const std::string& text) { return concatenated(ascii, text); })) {
    weights.ascii = ascii;
  }
  connection_.use([&](mysql::Connection& connection) {
    const auto rows =
        connection.query(fmt::format("SELECT {} = {}", in_collation(weights.expression, "a"),
                                     in_collation(weights.expression, "a ")));
    if (rows.at(0).at(0) == "1") {
      weights.padding = weights.ascii ? ascii[' '] : "";
    }
  });
  return weights;
}

std::string Collations::sort_key(const std::string& charset, const std::string& collation,
                                 std::string_view text) {
  constexpr size_t kKnownMax = 20'000;
  auto found = collations_.find(collation);
  if (found == collations_.end()) {
    found = collations_.emplace(collation, load(charset, collation)).first;
  }
  Weights& weights = found->second;
  if (weights.padding) {
    text = text.substr(0, text.find_last_not_of(' ') + 1);
  }
  const auto is_printable = [](char c) { return c >= kFirstPrintable && c <= kLastPrintable; };
  if (weights.ascii && std::ranges::all_of(text, is_printable)) {
    return concatenated(*weights.ascii, text);
  }
  std::string given(text);
  if (const auto known = weights.known.find(given); known != weights.known.end()) {
    return known->second;
  }
  std::string key = ask(weights, {given}).at(0);
  // Other characters may weigh as much as a space.
  const std::string space = weights.padding.value_or("");
  while (!space.empty() && key.ends_with(space)) {
    key.resize(key.size() - space.size());
  }
  if (weights.known.size() >= kKnownMax) {
    weights.known.clear();
  }
  return weights.known[std::move(given)] = std::move(key);
}

}  // namespace binwake::cascade
