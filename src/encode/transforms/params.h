#pragma once

#include <functional>
#include <initializer_list>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/pattern.h"
#include "encode/transforms/catalog.h"

namespace binwake::transforms {

using plan::ConnectSchema;
using plan::Datum;
using plan::Node;
using plan::Part;
using plan::RecordTemplate;
using plan::Transform;

// The settings of one transform or predicate. An invalid setting is reported and reads as its
// default, so that one pass finds every problem. The transform is then never run.
class Params {
 public:
  // `kind` is `transforms` or `predicates`.
  Params(std::string_view kind, const PluginSpec& plugin, Findings& findings);

  std::optional<std::string> find(const std::string& name);
  // `problem` follows the key in the message.
  void error(const std::string& name, const std::string& problem);
  void warn(const std::string& name, const std::string& problem);
  // Reports the settings that nobody has asked for.
  void check_unread();

  std::string text(const std::string& name, const std::string& fallback = "");
  std::string required(const std::string& name);
  std::vector<std::string> list(const std::string& name);
  std::vector<std::string> required_list(const std::string& name);
  bool flag(const std::string& name, bool fallback);
  // Returns one of `choices`. The first is the default.
  std::string choice(const std::string& name, std::initializer_list<std::string_view> choices);
  // Reads replace.null.with.default.
  NullPolicy null_policy();
  NameMode name_mode(const std::string& name);
  // Each setting is required unless it has a default here.
  std::optional<Substitution> substitution(const std::string& regex, const std::string& replacement,
                                           const std::string& default_regex = "",
                                           const std::string& default_replacement = "");

  // An `apply` that gives `part` to `edit`, unless it is null.
  [[nodiscard]] std::function<void(RecordTemplate&)> unless_null(
      std::function<void(RecordTemplate&, Part&)> edit) const;

  // The part that the class's $Key or $Value suffix selects.
  Part RecordTemplate::* part = &RecordTemplate::value;
  // For a transform whose settings say nothing of nulls.
  NullPolicy default_nulls = NullPolicy::kKeepInColumns;
  Release release = Release::k37;

 private:
  std::string prefix_;
  const PluginSpec& plugin_;
  Findings& findings_;
  std::set<std::string> known_;
  bool has_class_ = true;
};

// Debezium's.
Transform make_extract_new_record_state(Params& params);
Transform make_extract_changed_record_state(Params& params);
Transform make_by_logical_table_router(Params& params);
Transform make_to_logical_topic_router(Params& params);
Transform make_event_router(Params& params);
Transform make_timezone_converter(Params& params);

// Kafka's.
Transform make_regex_router(Params& params);
Transform make_extract_field(Params& params);
Transform make_value_to_key(Params& params);
Transform make_replace_field(Params& params);
Transform make_insert_field(Params& params);
Transform make_mask_field(Params& params);
Transform make_cast(Params& params);
Transform make_flatten(Params& params);
Transform make_timestamp_converter(Params& params);
Transform make_set_schema_metadata(Params& params);
Transform make_insert_header(Params& params);
Transform make_header_from(Params& params);

}  // namespace binwake::transforms
