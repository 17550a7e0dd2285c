#include <algorithm>

#include "encode/avro/binary.h"
#include "encode/avro/registry.h"
#include "encode/avro/schema_text.h"
#include "encode/converters/converters.h"
#include "model/bad_event.h"

namespace binwake::converters {
namespace {

using plan::Node;

// Applies defaults in the nodes, so that a column logs a warning when its NULL becomes its default.
Node with_defaults(Node node, NullPolicy nulls) {
  for (Node& field : node.fields) {
    field = with_defaults(field.with_default(nulls), nulls);
  }
  return node;
}

plan::PartWriter writer_for(const Node& node, const std::string& frame,
                            const std::shared_ptr<const avro::Writer>& writer) {
  // A computed value may be null, and null has no frame.
  if (node.get) {
    return [frame, writer, get = node.get](Buffer& out, plan::EvalContext& context) {
      const plan::Datum datum = get(context);
      if (!datum.is_null) {
        out.append(frame);
        writer->write(out, datum);
      }
      return !datum.is_null;
    };
  }
  std::vector<avro::Writer::Run> runs = {{frame}};
  writer->add_runs(node, runs);
  return [writer, runs = std::move(runs)](Buffer& out, plan::EvalContext& context) {
    for (const avro::Writer::Run& run : runs) {
      out.append(run.bytes);
      if (run.writer != nullptr) {
        run.writer->write(out, run.get(context));
      }
    }
    return true;
  };
}

plan::PartWriter without_length(plan::PartWriter write, size_t frame_bytes) {
  return [write = std::move(write), frame_bytes](Buffer& out, plan::EvalContext& context) {
    const size_t begin = out.size() + frame_bytes;
    if (!write(out, context)) {
      return false;
    }
    const std::string_view sized = out.view(begin);
    // Each byte of the length but its last has the high bit.
    const auto* last = std::ranges::find_if(sized, [](char c) { return (c & 0x80) == 0; });
    const std::string bytes(last + 1, sized.end());
    out.truncate(begin);
    out.append(bytes);
    return true;
  };
}

plan::PartWriter compile_avro(const AvroOptions& settings, NullPolicy nulls,
                              avro::Registry& registry, const Node& node,
                              const plan::Target& target) {
  if (node.is_null || (node.is_constant && node.value().is_null)) {
    return [](Buffer&, plan::EvalContext&) { return false; };
  }
  debezium::ConnectSchema schema = node.full_schema();
  schema.optional = schema.optional && (settings.keeps_root_optional || schema.type != "struct");
  std::string subject;
  std::string text;
  try {
    subject = subject_of(settings, target.topic, schema);
    text = avro::schema_text(schema, settings.with_connect_attributes);
  } catch (const Error& error) {
    throw Blocked("cannot write Avro to the topic {}: {}", target.topic, error.message());
  }
  try {
    const auto entry = registry.entry_for(subject, text, {target.log, target.stop});
    const avro::Type& type = entry.schema->root();
    const std::string frame = registry.framing().prefix_of(entry.id);
    target.headers = registry.framing().headers_of(entry.id);
    const plan::PartWriter write = writer_for(with_defaults(node, nulls), frame,
                                              std::make_shared<avro::Writer>(type, schema, nulls));
    return settings.writes_bare_bytes && type.kind == avro::Type::Kind::kBytes
               ? without_length(write, frame.size())
               : write;
  } catch (const Blocked&) {
    throw;
  } catch (const Error& error) {
    throw Blocked(
        "the registry's schema for the subject {} cannot hold the records: {}. Register a version "
        "that can, and start again. Their own is: {}",
        subject, error.message(), text);
  }
}

}  // namespace

std::string subject_of(const AvroOptions& settings, const std::string& topic,
                       const debezium::ConnectSchema& schema) {
  using enum AvroOptions::Subject;
  if (settings.subject == kTopicAndPart) {
    return topic + (settings.is_key ? "-key" : "-value");
  }
  if (settings.subject == kTopic) {
    return topic;
  }
  if (schema.type != "struct") {
    throw Error("a record of the type {} has no name for its subject. Use the topic's name",
                schema.type);
  }
  const std::string name = schema.name.empty() ? std::string(avro::kUnnamedRecord) : schema.name;
  return settings.subject == kRecord ? name : topic + '-' + name;
}

Converter avro_converter(const ConverterSpec& spec, std::shared_ptr<avro::Registry> registry) {
  return [spec, registry = std::move(registry)](const Node& node, const plan::Target& target) {
    return compile_avro(spec.avro, spec.style.nulls, *registry, node, target);
  };
}

}  // namespace binwake::converters
