#include "encode/plan/compiled_transformer.h"

#include <map>
#include <mutex>

#include "encode/debezium/topics.h"
#include "encode/plan/record_plan.h"
#include "encode/plan/row_template.h"
#include "model/bad_event.h"
#include "model/topic_name.h"

namespace binwake::plan {
namespace {

class CompiledTransformer : public debezium::RecordTransformer {
 public:
  CompiledTransformer(const TransformChain& transform_chain, const FormatOptions& options, Log& log,
                      std::stop_token stop)
      : transform_chain_(transform_chain), options_(options), log_(log), stop_(std::move(stop)) {}

  std::unique_ptr<RecordTransformer> fork() override {
    // After a stop, a registry answers only from its cache.
    std::stop_source stopped;
    stopped.request_stop();
    auto forked = std::make_unique<CompiledTransformer>(transform_chain_, options_, log_,
                                                        stopped.get_token());
    forked->topics_ = topics_;
    return forked;
  }
  std::unique_ptr<RowWriter> open_rows(const debezium::TablePlan& plan) override {
    return std::make_unique<Rows>(*this, plan);
  }
  std::unique_ptr<MetadataWriter> open_metadata(const Topic& topic, const ConnectSchema& key,
                                                const ConnectSchema& value) override {
    return std::make_unique<Metadata>(*this, topic, key, value);
  }

 private:
  static constexpr size_t kArenaBytes = size_t{64} << 10;

  // Shared with the forks, since a sink knows a topic by its address.
  struct RoutedTopics {
    const Topic& named(const std::string& name) {
      const std::scoped_lock lock(mutex);
      return by_name.try_emplace(name, Topic{name}).first->second;
    }

    std::mutex mutex;
    std::map<std::string, Topic> by_name;
  };

  class Rows : public RowWriter {
   public:
    Rows(CompiledTransformer& owner, const debezium::TablePlan& plan)
        : owner_(owner), plan_(plan) {}

    void write(RecordBatch& batch, const debezium::RowEvent& event) override {
      EvalContext eval_context = owner_.new_eval_context();
      eval_context.row = &event;
      PlanCache& tree = trees_[{event.change.operation, event.is_tombstone,
                                event.key_header.empty(), event.has_key}];
      owner_.write(batch, tree, eval_context, plan_.topic, [&](RecordTemplate& record_template) {
        fill_row_template(record_template, plan_, event, owner_.options_);
      });
    }

   private:
    CompiledTransformer& owner_;
    const debezium::TablePlan& plan_;
    std::map<std::tuple<Operation, bool, bool, bool>, PlanCache> trees_;
  };

  class Metadata : public MetadataWriter {
   public:
    Metadata(CompiledTransformer& owner, const Topic& topic, ConnectSchema key, ConnectSchema value)
        : owner_(owner), topic_(topic), key_(std::move(key)), value_(std::move(value)) {}

    void write(RecordBatch& batch, std::string_view key_json,
               std::string_view value_json) override {
      EvalContext eval_context = owner_.new_eval_context();
      eval_context.key = datum_of_json(key_, key_json, eval_context.arena);
      eval_context.value = datum_of_json(value_, value_json, eval_context.arena);
      try {
        owner_.write(batch, tree_, eval_context, topic_,
                     [&](RecordTemplate& record_template) { fill(record_template); });
      } catch (const Blocked&) {
        throw;
      } catch (const Error& error) {
        if (!owner_.transform_chain_.tolerates_errors) {
          throw Blocked("{}", error.what());
        }
        owner_.log_.warn_once("errors.tolerance=all leaves records out: {}", error.what());
      }
    }

   private:
    void fill(RecordTemplate& record_template) const {
      record_template.key = {.schema = key_,
                             .get = [](EvalContext& eval_context) { return eval_context.key; }};
      record_template.value = {.schema = value_,
                               .get = [](EvalContext& eval_context) { return eval_context.value; }};
      if (topic_.is_single_partition) {
        record_template.partition =
            Node::constant(debezium::plain_schema("int32"), Datum::of_integer(0));
      }
    }

    CompiledTransformer& owner_;
    const Topic& topic_;
    ConnectSchema key_;
    ConnectSchema value_;
    PlanCache tree_;
  };

  EvalContext new_eval_context() {
    arena_.clear();
    return {.arena = arena_, .scratch = scratch_};
  }

  template <typename Fill>
  void write(RecordBatch& batch, PlanCache& tree, EvalContext& eval_context, const Topic& topic,
             Fill fill) {
    PlanCache::Leaf* leaf = tree.find(eval_context);
    if (leaf == nullptr) [[unlikely]] {
      RecordTemplate record_template(eval_context, log_);
      record_template.topic = topic.name;
      fill(record_template);
      for (const Header& header : topic.headers) {
        record_template.headers.push_back(Node::text(header.name, header.value));
      }
      transform_chain_.apply(record_template);
      leaf = &tree.add(record_template.guards(),
                       {record_template.is_dropped ? nullptr : compile(record_template)});
    }
    if (leaf->plan) {
      leaf->plan->write(batch, eval_context);
    }
  }

  std::unique_ptr<RecordPlan> compile(const RecordTemplate& record_template) {
    const std::string& name = record_template.topic;
    if (!is_legal_topic_name(name)) {
      throw Error(
          Fault{"illegal_topic"},
          "the transforms send a record to \"{}\", but a topic's name has 1 to 249 of the ASCII "
          "letters, digits, '.', '_' and '-'. Add a RegexRouter that makes it so",
          transform_chain_.hides_values() ? "<hidden>" : name.substr(0, 300));
    }
    if (transform_chain_.reserved_topics.contains(name)) {
      throw Error(
          Fault{"reserved_topic", name},
          "the transforms send a record to the topic {}, which holds the connector's own state. "
          "Route it elsewhere",
          name);
    }
    return std::make_unique<RecordPlan>(record_template, topics_->named(name), transform_chain_,
                                        Target{name, log_, stop_});
  }

  const TransformChain& transform_chain_;
  const FormatOptions& options_;
  Log& log_;
  std::stop_token stop_;
  std::shared_ptr<RoutedTopics> topics_ = std::make_shared<RoutedTopics>();
  std::vector<std::byte> arena_bytes_ = std::vector<std::byte>(kArenaBytes);
  Arena arena_{arena_bytes_};
  Buffer scratch_;
};

}  // namespace

std::unique_ptr<debezium::RecordTransformer> make_transformer(const TransformChain& transform_chain,
                                                              const FormatOptions& options,
                                                              Log& log, std::stop_token stop) {
  return std::make_unique<CompiledTransformer>(transform_chain, options, log, std::move(stop));
}

}  // namespace binwake::plan
