#include <map>
#include <mutex>
#include <unordered_map>

#include "base/cursor.h"
#include "encode/debezium/table_plan.h"
#include "encode/plan/transform_chain.h"
#include "model/bad_event.h"
#include "model/topic_name.h"

namespace binwake::plan {
namespace {

// An empty value is not a null one, so even an empty buffer needs an address.
std::optional<std::string_view> write_header(Buffer& out, const PartWriter& write,
                                             EvalContext& context) {
  out.clear();
  out.reserve(1);
  return write(out, context) ? std::optional(out.view()) : std::nullopt;
}

// A key or a value, compiled by its converter.
class PartPlan {
 public:
  PartPlan(const Part& part, const Converter& converter, const Target& target) {
    target.headers.clear();
    write_ = part ? converter(*part, target) : nullptr;
    for (const Header& header : target.headers) {
      append_header(headers_, header.name, header.value);
    }
  }

  Slice write(RecordBatch& batch, EvalContext& context) const {
    const size_t begin = batch.bytes.size();
    return write_ && write_(batch.bytes, context) ? batch.since(begin) : Slice();
  }

  void append_headers(Buffer& out, Slice written) const {
    if (!written.is_null() && headers_.size() > 0) {
      out.append(headers_.view());
    }
  }

 private:
  PartWriter write_;
  // The converter's own, already packed for a record.
  Buffer headers_;
};

// A finished template, compiled by the converters.
class RecordPlan {
 public:
  RecordPlan(const RecordTemplate& record, const Topic& topic, const TransformChain& chain,
             const Target& target, EvalContext& context)
      : topic_(topic),
        key_(record.key, chain.key, target),
        value_(record.value, chain.value, target),
        headers_(1),
        partition_(record.partition ? record.partition->get : nullptr),
        epoch_millis_(record.epoch_millis ? record.epoch_millis->get : nullptr) {
    for (const Node& header : record.headers) {
      HeaderRun& run = headers_.back();
      PartWriter writer = chain.header(header, target);
      if (header.is_constant) {
        append_header(run.constants, header.name(), write_header(header_value_, writer, context));
      } else {
        run.name = header.name();
        run.write = std::move(writer);
        headers_.emplace_back();
      }
    }
  }

  void write(RecordBatch& batch, EvalContext& context) {
    batch.bytes.reserve(1);
    Record record{.topic = &topic_};
    record.key = key_.write(batch, context);
    record.value = value_.write(batch, context);
    const size_t begin = batch.bytes.size();
    for (const HeaderRun& run : headers_) {
      batch.bytes.append(run.constants.view());
      if (run.write) {
        append_header(batch.bytes, run.name, write_header(header_value_, run.write, context));
      }
    }
    key_.append_headers(batch.bytes, record.key);
    value_.append_headers(batch.bytes, record.value);
    record.headers = batch.since(begin);
    if (const Datum number = partition_ ? partition_(context) : Datum(); !number.is_null) {
      if (number.integer < 0) {
        throw Error(Fault{"negative_partition", topic_.name},
                    "a record for the topic {} names a negative partition", topic_.name);
      }
      record.partition = static_cast<int32_t>(number.integer);
    }
    record.epoch_millis = epoch_millis_ ? epoch_millis_(context).integer : 0;
    if (record.epoch_millis < 0) {
      throw Error(Fault{"negative_timestamp", topic_.name},
                  "a record for the topic {} has a time before 1970, which Kafka refuses",
                  topic_.name);
    }
    batch.records.push_back(record);
  }

 private:
  struct HeaderRun {
    // Constant headers, already packed for a record.
    Buffer constants;
    // The variable header that follows them. Null in the last run.
    PartWriter write;
    std::string name;
  };

  const Topic& topic_;
  PartPlan key_;
  PartPlan value_;
  std::vector<HeaderRun> headers_;
  Getter partition_;
  Getter epoch_millis_;
  Buffer header_value_;
};

// Cache of the plans for one kind of record: a decision tree over the results of their guards.
class PlanCache {
 public:
  // Null for a dropped record.
  using Leaf = std::unique_ptr<RecordPlan>;

  // Null if no record like this one has been planned.
  const Leaf* find(EvalContext& context) {
    const Branch* branch = &root_;
    while (branch->guard) {
      const auto next = branch->by_result.find(key_of(branch->guard(context)));
      if (next == branch->by_result.end()) {
        return nullptr;
      }
      branch = next->second.get();
    }
    return branch->leaf ? &*branch->leaf : nullptr;
  }

  const Leaf& add(const std::vector<RecordTemplate::Guard>& guards, Leaf leaf) {
    // The results come from row data, so their number is unbounded.
    constexpr size_t kLeavesMax = 1024;
    if (++leaves_ > kLeavesMax) {
      root_ = {};
      leaves_ = 1;
    }
    Branch* branch = &root_;
    for (const RecordTemplate::Guard& guard : guards) {
      branch->guard = guard.get;
      std::unique_ptr<Branch>& next = branch->by_result[key_of(guard.result)];
      if (!next) {
        next = std::make_unique<Branch>();
      }
      branch = next.get();
    }
    return branch->leaf.emplace(std::move(leaf));
  }

 private:
  struct Branch {
    Getter guard;
    std::unordered_map<std::string, std::unique_ptr<Branch>> by_result;
    std::optional<Leaf> leaf;
  };

  const std::string& key_of(const Datum& result) {
    key_.clear();
    if (!result.is_null) {
      append_little(key_, static_cast<uint64_t>(result.integer), sizeof(result.integer));
      key_ += result.bytes;
    }
    return key_;
  }

  Branch root_;
  size_t leaves_ = 0;
  std::string key_;
};

// What the getters allocate in it lasts until this thread's next call.
EvalContext new_context() {
  constexpr size_t kArenaBytes = size_t{64} << 10;
  thread_local struct {
    std::vector<std::byte> bytes = std::vector<std::byte>(kArenaBytes);
    Arena arena{bytes};
    Buffer scratch;
  } memory;
  memory.arena.clear();
  return {.arena = memory.arena, .scratch = memory.scratch};
}

void fill_metadata_template(RecordTemplate& record, const Topic& topic, const ConnectSchema& key,
                            const ConnectSchema& value) {
  record.key = {.schema = key, .get = [](EvalContext& context) { return context.key; }};
  record.value = {.schema = value, .get = [](EvalContext& context) { return context.value; }};
  if (topic.is_single_partition) {
    record.partition = Node::constant(debezium::plain_schema("int32"), Datum::of_integer(0));
  }
}

class CompiledTransformer : public debezium::RecordTransformer {
 public:
  CompiledTransformer(const TransformChain& chain, const FormatOptions& options, Log& log,
                      std::stop_token stop)
      : chain_(chain), options_(options), log_(log), stop_(std::move(stop)) {
    stopped_.request_stop();
  }

  RowWriter open_rows(const debezium::TablePlan& plan, bool is_on_worker) override {
    using Caches = std::map<std::tuple<Operation, bool, bool, bool>, PlanCache>;
    const std::stop_token stop = is_on_worker ? stopped_.get_token() : stop_;
    return [this, &plan, stop, caches = std::make_shared<Caches>()](
               RecordBatch& batch, const debezium::RowEvent& event) {
      EvalContext context = new_context();
      context.row = &event;
      PlanCache& cache = (*caches)[{event.change.operation, event.is_tombstone,
                                    event.key_header.empty(), event.has_key}];
      write(batch, cache, context, plan.topic, stop,
            [&](RecordTemplate& record) { fill_row_template(record, plan, event, options_); });
    };
  }

  MetadataWriter open_metadata(const Topic& topic, const ConnectSchema& key,
                               const ConnectSchema& value) override {
    return [this, topic, key, value, cache = std::make_shared<PlanCache>()](
               RecordBatch& batch, std::string_view key_json, std::string_view value_json) {
      EvalContext context = new_context();
      context.key = datum_of_json(key, key_json, context.arena);
      context.value = datum_of_json(value, value_json, context.arena);
      try {
        write(batch, *cache, context, topic, stop_,
              [&](RecordTemplate& record) { fill_metadata_template(record, topic, key, value); });
      } catch (const Blocked&) {
        throw;
      } catch (const Error& error) {
        if (!chain_.tolerates_errors) {
          throw Blocked("{}", error.what());
        }
        log_.warn_once("errors.tolerance=all leaves records out: {}", error.what());
      }
    };
  }

 private:
  template <typename Fill>
  void write(RecordBatch& batch, PlanCache& cache, EvalContext& context, const Topic& topic,
             const std::stop_token& stop, Fill fill) {
    const PlanCache::Leaf* leaf = cache.find(context);
    if (leaf == nullptr) [[unlikely]] {
      RecordTemplate record(context, log_);
      record.topic = topic.name;
      fill(record);
      for (const Header& header : topic.headers) {
        record.headers.push_back(Node::text(header.name, header.value));
      }
      chain_.apply(record);
      PlanCache::Leaf plan;
      if (!record.is_dropped) {
        std::vector<Header> headers;
        plan = std::make_unique<RecordPlan>(record, routed_topic(record.topic), chain_,
                                            Target{record.topic, log_, stop, headers}, context);
      }
      leaf = &cache.add(record.guards(), std::move(plan));
    }
    if (*leaf) {
      (*leaf)->write(batch, context);
    }
  }

  const Topic& routed_topic(const std::string& name) {
    if (!is_legal_topic_name(name)) {
      throw Error(
          Fault{"illegal_topic"},
          "the transforms send a record to \"{}\", but a topic's name has 1 to 249 of the ASCII "
          "letters, digits, '.', '_' and '-'. Add a RegexRouter that makes it so",
          chain_.hides_values() ? "<hidden>" : name.substr(0, 300));
    }
    if (chain_.reserved_topics.contains(name)) {
      throw Error(
          Fault{"reserved_topic", name},
          "the transforms send a record to the topic {}, which holds the connector's own state. "
          "Route it elsewhere",
          name);
    }
    const std::scoped_lock lock(mutex_);
    return topics_.try_emplace(name, Topic{name}).first->second;
  }

  const TransformChain& chain_;
  const FormatOptions& options_;
  Log& log_;
  std::stop_token stop_;
  // For workers: after a stop, a registry answers only from its cache.
  std::stop_source stopped_;
  std::mutex mutex_;
  // One for each name, since a sink knows a topic by its address. Guarded by mutex_.
  std::map<std::string, Topic> topics_;
};

}  // namespace

std::unique_ptr<debezium::RecordTransformer> make_transformer(const TransformChain& chain,
                                                              const FormatOptions& options,
                                                              Log& log, std::stop_token stop) {
  return std::make_unique<CompiledTransformer>(chain, options, log, std::move(stop));
}

}  // namespace binwake::plan
