#include "encode/plan/record_plan.h"

#include "base/cursor.h"
#include "base/error.h"

namespace binwake::plan {
namespace {

Slice write_part(RecordBatch& batch, const PartWriter& write, EvalContext& eval_context) {
  const size_t begin = batch.bytes.size();
  return write && write(batch.bytes, eval_context) ? batch.since(begin) : Slice();
}

// An empty value is not a null one, so even an empty buffer needs an address.
std::optional<std::string_view> write_header(Buffer& out, const PartWriter& write,
                                             EvalContext& eval_context) {
  out.clear();
  out.reserve(1);
  return write(out, eval_context) ? std::optional(out.view()) : std::nullopt;
}

}  // namespace

RecordPlan::RecordPlan(const RecordTemplate& record_template, const Topic& topic,
                       const TransformChain& transform_chain, const Target& target)
    : topic_(topic),
      key_(record_template.key ? transform_chain.key(*record_template.key, target) : nullptr),
      value_(record_template.value ? transform_chain.value(*record_template.value, target)
                                   : nullptr),
      headers_(1),
      partition_(record_template.partition ? record_template.partition->get : nullptr),
      epoch_millis_(record_template.epoch_millis ? record_template.epoch_millis->get : nullptr) {
  for (const Node& header : record_template.headers) {
    add_header(header, transform_chain.header(header, target));
  }
}

void RecordPlan::add_header(const Node& header, PartWriter write) {
  HeaderRun& run = headers_.back();
  if (!header.is_constant) {
    run.name = header.name();
    run.write = std::move(write);
    headers_.emplace_back();
    return;
  }
  Arena arena;
  Buffer scratch;
  EvalContext none{.arena = arena, .scratch = scratch};
  Buffer packed;
  append_header(packed, header.name(), write_header(header_value_, write, none));
  run.constants += packed.view();
}

void RecordPlan::write(RecordBatch& batch, EvalContext& eval_context) {
  batch.bytes.reserve(1);
  Record record{.topic = &topic_};
  record.key = write_part(batch, key_, eval_context);
  record.value = write_part(batch, value_, eval_context);
  const size_t begin = batch.bytes.size();
  for (const HeaderRun& run : headers_) {
    batch.bytes.append(run.constants);
    if (run.write) {
      append_header(batch.bytes, run.name, write_header(header_value_, run.write, eval_context));
    }
  }
  record.headers = batch.since(begin);
  if (const Datum number = partition_ ? partition_(eval_context) : Datum(); !number.is_null) {
    if (number.integer < 0) {
      throw Error(Fault{"negative_partition", topic_.name},
                  "a record for the topic {} names a negative partition", topic_.name);
    }
    record.partition = static_cast<int32_t>(number.integer);
  }
  record.epoch_millis = epoch_millis_ ? epoch_millis_(eval_context).integer : 0;
  if (record.epoch_millis < 0) {
    throw Error(Fault{"negative_timestamp", topic_.name},
                "a record for the topic {} has a time before 1970, which Kafka refuses",
                topic_.name);
  }
  batch.records.push_back(record);
}

const std::string& PlanCache::key_of(const Datum& result) {
  key_.clear();
  if (!result.is_null) {
    append_little(key_, static_cast<uint64_t>(result.integer), sizeof(result.integer));
    key_ += result.bytes;
  }
  return key_;
}

PlanCache::Leaf* PlanCache::find(EvalContext& eval_context) {
  Branch* branch = &root_;
  while (branch->guard) {
    const auto next = branch->by_result.find(key_of(branch->guard(eval_context)));
    if (next == branch->by_result.end()) {
      return nullptr;
    }
    branch = next->second.get();
  }
  return branch->leaf ? &*branch->leaf : nullptr;
}

PlanCache::Leaf& PlanCache::add(const std::vector<RecordTemplate::Guard>& guards, Leaf leaf) {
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

}  // namespace binwake::plan
