#include "commands/apply/loss_checks.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "encode/debezium/lossy_forms.h"
#include "encode/debezium/mapping.h"
#include "engine/column_policy.h"
#include "model/setting_ids.h"

namespace binwake::apply {
namespace {

using enum ColumnType;
using replica::Risk;

bool is_present(const Value& value) {
  return value.state == Value::State::kPresent;
}

bool is_date(ColumnType type) {
  return type == kDate || type == kDateTime || type == kTimestamp;
}

// Counts a DECIMAL's digits at its scale, without leading zeros.
size_t digits_of(std::string_view number) {
  const size_t first = std::min(number.find_first_not_of("-0."), number.size());
  return static_cast<size_t>(std::ranges::count_if(number.substr(first), is_digit));
}

// Builds the rules for one column.
// Connect only: a pipeline's values are exact, and get no rule.
class RuleBuilder {
 public:
  RuleBuilder(const Table& table, size_t index, const TypeModes& modes, const LossyForms& lossy,
              Producer producer, std::vector<AmbiguityCheck::Rule>& rules)
      : column_(table.columns[index]),
        index_(index),
        modes_(modes),
        lossy_(lossy),
        is_debezium_(producer == Producer::kDebezium),
        is_rounded_boolean_((column_.is_boolean() && lossy.rounded_booleans) ||
                            debezium::is_boolean_by_rule(modes_.booleans, table.id, column_)),
        is_default_(default_test()),
        rules_(rules) {}

  void add_rules() {
    if (lossy_.null_as_default && column_.nullable && is_default_) {
      add(Risk::kNullAsDefault, is_default_, "the column's default, which may stand for NULL",
          "value.converter.replace.null.with.default=false, or for Avro "
          "value.converter.ignore.default.for.nullables=true");
    }
    add_number_rules();
    add_date_rules();
    add_time_rules();
  }

 private:
  using Test = std::function<bool(const Value&, Operation)>;

  void add(Risk risk, Test test, std::string_view finding, std::string_view prevention) {
    rules_.push_back({index_, risk, std::move(test), finding, prevention});
  }

  // Empty if the column's schema has no default.
  [[nodiscard]] Test default_test() const {
    std::string bytes;
    std::optional<Value> fallback = debezium::default_value(column_, bytes);
    if (!fallback) {
      return {};
    }
    if (is_rounded_boolean_) {
      fallback->integer = fallback->integer != 0 ? 1 : 0;
    }
    if (column_.type == kFloat) {
      fallback->real = static_cast<float>(fallback->real);
    }
    // A Value's unused members are zero, apart from the text that the default was read from.
    const bool is_text = column_.type == kDecimal || column_.type >= kChar;
    return [expected =
                Value{.time = fallback->time, .integer = fallback->integer, .real = fallback->real},
            text = is_text ? bytes : ""](const Value& value, Operation) {
      return is_present(value) && value.time == expected.time &&
             value.integer == expected.integer && value.real == expected.real &&
             value.bytes == text;
    };
  }

  // Matches what is published in place of a value that has no form in the record.
  [[nodiscard]] Test replacement_test() const {
    if (is_default_ && (!column_.nullable || lossy_.null_as_default)) {
      return is_default_;
    }
    return [is_nullable = column_.nullable](const Value& value, Operation) {
      return is_nullable ? value.state == Value::State::kNull
                         : is_present(value) && value.time == kEpoch;
    };
  }

  void add_number_rules() {
    constexpr size_t kDoubleDigits = 15;
    if (is_rounded_boolean_) {
      add(
          Risk::kBooleans, [](const Value& value, Operation) { return value.integer == 1; },
          "true, which may stand for any number but 0",
          "binwake as the connector, with boolean.handling.mode=exact and no "
          "TinyIntOneToBooleanConverter");
    }
    if (column_.type == kDecimal && modes_.decimal == DecimalMode::kDouble) {
      add(
          Risk::kRoundedNumbers,
          [](const Value& value, Operation) { return digits_of(value.bytes) > kDoubleDigits; },
          "a DECIMAL as a double, which keeps only 15 digits", "decimal.handling.mode=precise");
    }
    if (column_.type == kFloat && is_debezium_) {
      add(
          Risk::kRoundedNumbers,
          [](const Value& value, Operation operation) {
            return operation == Operation::kRead && value.real != 0;
          },
          "a FLOAT from Debezium's snapshot, which keeps only 6 digits",
          "binwake as the connector");
    }
  }

  void add_date_rules() {
    constexpr int kFirstMovedYear = 1970;
    constexpr int kLastMovedYear = 2069;
    constexpr int kZeroYearInSnapshot = 2000;
    const bool is_structured = modes_.time == TimeMode::kStructured;
    if (is_date(column_.type) && lossy_.epoch_dates && !is_structured) {
      add(Risk::kZeroDates, replacement_test(),
          "null, the default or the epoch, which may stand for a zero or impossible date",
          "time.precision.mode=structured, or binwake as the connector with "
          "zero.date.handling.mode=null");
    }
    if (column_.type == kYear && is_debezium_) {
      add(
          Risk::kZeroDates,
          [](const Value& value, Operation operation) {
            return operation == Operation::kRead && value.integer == kZeroYearInSnapshot;
          },
          "the YEAR 2000 from Debezium's snapshot, which may stand for 0000",
          "binwake as the connector");
    }
    if ((column_.type == kDate || column_.type == kDateTime) && lossy_.moved_years &&
        (is_debezium_ || !is_structured)) {
      add(
          Risk::kEarlyYears,
          [is_structured](const Value& value, Operation operation) {
            // Debezium's snapshot keeps the year of a structured date.
            return !(is_structured && operation == Operation::kRead) && value.time.is_real() &&
                   value.time.year >= kFirstMovedYear && value.time.year <= kLastMovedYear;
          },
          "a year from 1970 to 2069, which may stand for a year before 100",
          "enable.time.adjuster=false");
    }
  }

  void add_time_rules() {
    constexpr int kMilliDigits = 3;
    constexpr std::string_view kExactMode = "time.precision.mode=adaptive_time_microseconds";
    const bool is_connect = modes_.time == TimeMode::kConnect;
    if (is_connect && (column_.type == kTime || column_.type == kDateTime) &&
        column_.length.value_or(0) > kMilliDigits) {
      add(
          Risk::kLossyTimes,
          [is_time = column_.type == kTime](const Value& value, Operation) {
            return is_present(value) && (is_time || value.time.is_real());
          },
          "a time without its microseconds", kExactMode);
    }
    if (column_.type == kTime && (is_connect || modes_.time == TimeMode::kIsoString)) {
      add(Risk::kLossyTimes, replacement_test(),
          "null or the default, which may stand for a TIME outside one day", kExactMode);
    }
  }

  const Column& column_;
  size_t index_;
  const TypeModes& modes_;
  const LossyForms& lossy_;
  bool is_debezium_;
  bool is_rounded_boolean_;
  Test is_default_;
  std::vector<AmbiguityCheck::Rule>& rules_;
};

void report_skipped_truncates(std::string_view fix, const replica::Spec& spec, Log& log) {
  const std::string risk = log.text(
      "the events leave out TRUNCATE, after which the target would keep the rows. Set {} on the {}",
      fix, setting::kConnector);
  if (spec.is_strict) {
    throw Blocked("{}. Without --strict, this is only a warning", risk);
  }
  log.warn_once("{}", risk);
}

}  // namespace

void check_operations(const TopicSource& topic_source, const replica::Spec& spec, Log& log) {
  const std::string& skipped = topic_source.format.skipped_operations;
  // Connect only.
  if (skipped.find_first_of("cud") != std::string::npos) {
    throw UsageError(
        "skipped.operations keeps changes out of the topics, so they cannot make a replica. Set "
        "it to none, and take a new snapshot");
  }
  // Connect only.
  if (!skipped.empty()) {
    report_skipped_truncates("skipped.operations=none", spec, log);
  } else if (topic_source.keeps_removed_rows) {
    report_skipped_truncates(log.text("{}", setting::kDeleteRemovedRows), spec, log);
  }
}

// Connect only.
void check_producer(Producer producer, const TopicSource& topic_source, const replica::Spec& spec,
                    Log& log) {
  if (producer != Producer::kExactBinwake && !topic_source.has_truncate_setting &&
      topic_source.format.types.release != Release::k19) {
    report_skipped_truncates("skipped.operations=none", spec, log);
  }
}

void check_masks(const Table& table, const TopicSource& topic_source,
                 const std::vector<Pattern>& hashed, const replica::Spec& spec) {
  const auto is_hashed = [&](const ColumnId& id) { return matches_any(hashed, id.to_string()); };
  for (const Column& column : table.columns) {
    const ColumnRule* own = spec.mask_of(table, column.name);
    if (spec.column_of(table, column.name).empty() || (own != nullptr && !own->hashes())) {
      continue;
    }
    const std::vector<ColumnId> origins = spec.selection.origins_of({table.id, column.name});
    if (std::ranges::any_of(origins, is_hashed)) {
      throw Error(
          "the pipeline has published column {0}.{1} as hashes, which apply does not copy from "
          "Kafka. Leave it out with --skip-column {0}.{1}, or blank it with --mask {0}.{1}. For a "
          "replica with hashes, apply from the server with --mask {0}.{1}=hash",
          table.id.to_string(), column.name);
    }
    const ColumnRule* rule = engine::deciding_rule(
        engine::find_rules(topic_source.format.column_rules, origins, column));
    if (rule != nullptr && (rule->hides() || rule->kind == ColumnRule::Kind::kTruncate)) {
      throw Error(
          "the connector masks or shortens column {0}.{1}, so the events cannot restore it. Leave "
          "it out with --skip-column {0}.{1}, or blank it with --mask {0}.{1}",
          table.id.to_string(), column.name);
    }
  }
}

void report_new_snapshot(const TableId& id, const replica::Spec& spec, Log& log) {
  replica::report_risk(
      spec, log, replica::Risk::kNewSnapshot,
      fmt::format("the connector has started over with a snapshot, so table {} may keep rows that "
                  "were deleted before it. Afterwards, binwake verify --repair-sql removes them",
                  id.to_string()));
}

AmbiguityCheck::AmbiguityCheck(const Table& table, const std::vector<bool>& is_taken,
                               const FormatOptions& format, Producer producer,
                               const LossyForms* noted)
    : table_(&table) {
  LossyForms lossy = format.debezium_lossy;
  if (producer == Producer::kExactBinwake) {
    // The config may have changed since the record was written.
    lossy =
        noted != nullptr ? debezium::with_forms(format, *noted).types.lossy : format.types.lossy;
  }
  for (size_t i = 0; i < table_->columns.size(); ++i) {
    if (is_taken[i]) {
      RuleBuilder(*table_, i, format.types, lossy, producer, rules_).add_rules();
    }
  }
}

void AmbiguityCheck::run(Row after, Operation operation, const replica::Spec& spec, Log& log) {
  for (auto rule = rules_.begin(); rule != rules_.end();) {
    if (!rule->matches(after[rule->column], operation)) {
      ++rule;
      continue;
    }
    replica::report_risk(
        spec, log, rule->risk,
        fmt::format("in column {}.{}, a record has {}. Later records are exact under {}",
                    table_->id.to_string(), table_->columns[rule->column].name, rule->finding,
                    rule->prevention));
    // The risk is accepted, and one warning is enough.
    rule = rules_.erase(rule);
  }
}

}  // namespace binwake::apply
