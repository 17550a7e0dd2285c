#include "encode/transforms/params.h"

namespace binwake::transforms {
namespace {

struct LogicalRouter {
  [[nodiscard]] std::string route(const std::string& from) const {
    const std::string to = topic->apply(from).value_or("");
    return to.empty() ? from : to;
  }

  [[nodiscard]] Header key_tag(const std::string& from) const {
    if (!keeps_keys_apart || topic->apply(from).value_or("").empty()) {
      return {};
    }
    return {key_field, key_text ? key_text->apply(from).value_or(from) : from};
  }

  void operator()(RecordTemplate& record) const {
    const std::string from = record.topic;
    if (topic->apply(from).value_or("").empty()) {
      return;
    }
    record.topic = route(from);
    const auto name = [&](const char* suffix) {
      return debezium::adjusted_name(record.topic + suffix, names);
    };
    if (record.is_null(record.key)) {
      record.key.reset();
    } else {
      Node& key = record.require_struct(record.key);
      key.schema.name = name(".Key");
      if (keeps_keys_apart) {
        key.add(Node::text(key_field, key_tag(from).value));
      }
    }
    if (!record.has_envelope() || record.is_null(record.value)) {
      return;
    }
    record.value->schema.name = name(".Envelope");
    for (Node& field : record.open(*record.value).fields) {
      if (field.name() == "before" || field.name() == "after") {
        field.schema.name = name(".Value");
      }
    }
  }

  std::optional<Substitution> topic;
  bool keeps_keys_apart;
  std::string key_field;
  std::optional<Substitution> key_text;
  NameMode names;
};

Transform make(Params& params, const std::string& key_field) {
  const bool has_key_regex = !params.text("key.field.regex").empty();
  for (const char* unused :
       {"key.field.replacement", "logical.table.cache.size", "logical.destination.cache.size"}) {
    params.find(unused);
  }
  const std::string mode = "schema.name.adjustment.mode";
  const bool is_avro = params.release == Release::k19 && params.text(mode).empty();
  const LogicalRouter router{
      params.substitution("topic.regex", "topic.replacement"),
      params.flag("key.enforce.uniqueness", true),
      params.text("key.field.name", key_field),
      has_key_regex ? params.substitution("key.field.regex", "key.field.replacement")
                    : std::nullopt,
      is_avro ? NameMode::kAvro : params.name_mode(mode),
  };
  return {.apply = router,
          .route = [router](const std::string& topic) { return router.route(topic); },
          .key_tag = [router](const std::string& topic) { return router.key_tag(topic); }};
}

}  // namespace

Transform make_regex_router(Params& params) {
  const auto route = [rule = params.substitution("regex", "replacement")](
                         const std::string& topic) { return rule->apply(topic).value_or(topic); };
  return {[route](RecordTemplate& record) { record.topic = route(record.topic); }, route};
}

Transform make_by_logical_table_router(Params& params) {
  return make(params, "__dbz__physicalTableIdentifier");
}

Transform make_to_logical_topic_router(Params& params) {
  return make(params, "__dbz__sourceIdentifier");
}

}  // namespace binwake::transforms
