#include "runtime/operations/replica_spec.h"

#include "base/text.h"
#include "runtime/operations/pipeline_command.h"
#include "runtime/pipeline/column_rules.h"
#include "runtime/setup/load_pipeline.h"

namespace binwake::operations {
namespace {

using config::native::OptionReader;
using OptionValue = config::native::Value;

// Calls `take` with the names in each value of a list.
template <typename Take>
void read_name_lists(OptionReader& reader, const std::string& option, const Take& take) {
  const std::string& form =
      config::native::find_option(setup::pipeline_options(), option)->value_name;
  reader.each(option, [&](const OptionValue& value) {
    const std::vector<std::string> names = config::native::split_names(value.text, form);
    if (names.empty()) {
      throw UsageError("{} is not of the form {}", OptionReader::shown(value), form);
    }
    take(names);
  });
}

Naming read_naming(OptionReader& reader) {
  Naming naming;
  read_name_lists(reader, "rename-database",
                  [&](const auto& names) { naming.databases[names[0]] = names[1]; });
  read_name_lists(reader, "rename-table", [&](const auto& names) {
    naming.tables[{names[0], names[1]}] = {names[2], names[3]};
  });
  read_name_lists(reader, "rename-column", [&](const auto& names) {
    naming.columns.push_back({{names[0], names[1]}, names[2], names[3]});
  });
  return naming;
}

std::set<replica::Risk> read_accepted_risks(OptionReader& reader) {
  std::set<replica::Risk> risks;
  reader.each("accept", [&](const OptionValue& value) {
    for (const std::string& word : split(value.text, ',')) {
      const std::optional<replica::Risk> risk = replica::risk_named(word);
      if (!risk) {
        throw UsageError("{} names no risk. Give one of {}", OptionReader::shown(value),
                         replica::risk_names());
      }
      risks.insert(*risk);
    }
  });
  return risks;
}

void read_ddl_options(OptionReader& reader, replica::Spec& spec) {
  if (const std::string word = reader.choice("ddl"); word != "apply") {
    spec.ddl = word == "skip" ? replica::DdlPolicy::kSkip : replica::DdlPolicy::kStop;
  }
  spec.allows_drop = reader.flag("allow-drop");
  reader.each("skip-ddl", [&](const OptionValue& place) {
    const size_t colon = place.text.rfind(':');
    if (colon == std::string::npos || !parse_number<uint64_t>(place.text.substr(colon + 1))) {
      throw UsageError("{} is not of the form FILE:POS. Copy it from the message about that DDL",
                       OptionReader::shown(place));
    }
    spec.skipped_ddl.insert(place.text);
  });
}

void read_state_options(OptionReader& reader, replica::Spec& spec) {
  constexpr size_t kNameBytesMax = 255;
  reader.each("name", [&](const OptionValue& value) {
    if (value.text.size() > kNameBytesMax) {
      throw UsageError("takes at most {} bytes", kNameBytesMax);
    }
  });
  reader.each("state-database", [&](const OptionValue& value) {
    if (value.text.empty()) {
      throw UsageError("needs a name");
    }
    spec.state_database = value.text;
  });
}

// As in Naming, letter case counts in the table's name, but not in the column's.
Pattern renamed_column_pattern(const Naming::ColumnRule& rule) {
  return Pattern(Pattern::literal(rule.table.to_string() + '.', false).expression() + "(?i)" +
                     Pattern::literal(rule.column, true).expression(),
                 false)
      .written_as(ColumnId{rule.table, rule.column}.to_string());
}

}  // namespace

std::string replica_name_of(const config::native::Pipeline& pipeline) {
  if (!pipeline.name.empty()) {
    return pipeline.name;
  }
  return pipeline.source.database.empty() ? "direct" : "direct:" + pipeline.source.database;
}

replica::Spec read_replica_spec(const config::native::Pipeline& pipeline) {
  config::Diagnostics diagnostics;
  OptionReader reader(pipeline.values, setup::pipeline_options(), diagnostics);
  const config::native::Capture& capture = pipeline.capture;
  replica::Spec spec{.name = replica_name_of(pipeline),
                     .naming = read_naming(reader),
                     .skipped_columns = capture.selection.columns.exclude,
                     .masks = capture.masks,
                     .unmasked_columns = capture.unmasked,
                     .pending_rules = capture.pending,
                     .allows_overwrite = reader.flag("allow-overwrite"),
                     .accepted_risks = read_accepted_risks(reader),
                     .skip_command = shell_command("binwake offsets skip", words_naming(pipeline))};
  read_ddl_options(reader, spec);
  read_state_options(reader, spec);
  Log unused;
  diagnostics.report(unused);
  spec.selection = pipeline::with_column_rules(capture.selection, column_rules_of(pipeline, spec));
  return spec;
}

FormatOptions column_rules_of(const config::native::Pipeline& pipeline, const replica::Spec& spec) {
  config::native::Capture capture = pipeline.capture;
  // A replica may be started before its tables exist.
  capture.accept_absent_tables();
  FormatOptions format;
  capture.add_to(format);
  if (spec.accepted_risks.contains(replica::Risk::kUnknownColumns)) {
    for (const Pattern& rule : spec.skipped_columns) {
      format.pending_rules.push_back(Pattern::literal(rule.expression(), false));
    }
  }
  if (spec.renames_lift_skips()) {
    std::ranges::transform(spec.naming.columns, std::back_inserter(format.uninheriting_columns),
                           renamed_column_pattern);
  }
  return format;
}

replica::TargetRequest target_request_of(const config::native::Pipeline& pipeline,
                                         replica::Spec spec, replica::Registry types) {
  const std::vector<config::native::Option> options = setup::pipeline_options_with(types);
  config::Diagnostics diagnostics;
  OptionReader reader(pipeline.values, options, diagnostics);
  replica::TargetRequest request{.url = reader.text("to"),
                                 .spec = std::move(spec),
                                 .option_file = reader.path("defaults-file"),
                                 .read_text_file = config::read_text_file,
                                 .folder = pipeline.values.at("to").back().folder};
  for (const auto& option : std::span(options).subspan(config::native::common_options().size())) {
    const std::string flag = "--" + option.name;
    if (option.kind != config::native::Option::Kind::kFlag) {
      reader.each(option.name,
                  [&](const OptionValue& value) { request.options[flag].push_back(value.text); });
    } else if (reader.flag(option.name)) {
      request.options.try_emplace(flag);
    }
  }
  Log unused;
  diagnostics.report(unused);
  return request;
}

}  // namespace binwake::operations
