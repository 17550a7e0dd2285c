#include "encode/converters/converters.h"

#include "base/binary_text.h"
#include "base/error.h"
#include "base/json_text.h"
#include "encode/avro/registry.h"
#include "encode/debezium/connect_text.h"
#include "encode/debezium/mapping.h"

namespace binwake::converters {
namespace {

using plan::ConnectSchema;
using plan::EvalContext;
using plan::Node;

// Constant text, and then one value that is not constant.
struct Run {
  std::string text;
  Node node;
  debezium::DatumWriter write;
};

void restyle_defaults(ConnectSchema& schema, const JsonStyle& style) {
  if (!schema.default_json.empty()) {
    Buffer text;
    debezium::json_writer(schema, {.nulls = NullPolicy::kDefault,
                                   .numeric_decimals = style.numeric_decimals})(text, {});
    schema.default_json = text.str();
  }
  for (ConnectSchema& part : schema.parts) {
    restyle_defaults(part, style);
  }
}

// The last run has only text.
void compile(const Node& node, const JsonStyle& style, std::vector<Run>& runs) {
  if (!node.get && !node.is_null) {
    runs.back().text += '{';
    for (const Node& field : node.fields) {
      runs.back().text +=
          (&field == node.fields.data() ? "" : ",") + json_string(field.name()) + ':';
      compile(field, style, runs);
    }
    runs.back().text += '}';
    return;
  }
  const debezium::DatumWriter write = debezium::json_writer(node.full_schema(), style);
  if (node.is_constant || node.is_null) {
    Buffer text;
    write(text, node.is_null ? plan::Datum() : node.value());
    runs.back().text += text.view();
    return;
  }
  Run& run = runs.back();
  run.node = node.with_default(style.nulls);
  run.write = write;
  if (style.numeric_decimals && node.schema.name == debezium::kDecimalName) {
    run.node.write_json = nullptr;
  }
  runs.emplace_back();
}

using plan::Datum;
using plan::PartWriter;
using plan::Target;

PartWriter writer_of(const Node& node,
                     void (*append)(Buffer&, const ConnectSchema&, const Datum&)) {
  return [append, schema = node.full_schema(), get = node.full_getter()](Buffer& out,
                                                                         EvalContext& context) {
    const Datum datum = get(context);
    if (!datum.is_null) {
      append(out, schema, datum);
    }
    return !datum.is_null;
  };
}

void append_bytes(Buffer& out, const ConnectSchema& /*unused*/, const Datum& datum) {
  out.append(datum.bytes);
}

// The schema as JsonConverter writes it.
ConnectSchema json_schema_of(const Node& node, const JsonStyle& style) {
  ConnectSchema schema = node.full_schema();
  schema.field.clear();
  restyle_defaults(schema, style);
  return schema;
}

PartWriter json_writer_between(const std::string& head, const Node& node, const JsonStyle& style,
                               std::string_view end) {
  std::vector<Run> runs = {{head}};
  compile(node, style, runs);
  const std::string tail = runs.back().text.append(end);
  runs.pop_back();
  return [runs = std::move(runs), tail](Buffer& out, EvalContext& context) {
    for (const Run& run : runs) {
      out.append(run.text);
      if (!run.node.write_json || !run.node.write_json(out, context)) {
        run.write(out, run.node.get(context));
      }
    }
    out.append(tail);
    return true;
  };
}

PartWriter compile_apicurio_json(const ConverterSpec& spec, avro::Registry& registry,
                                 const Node& node, const Target& target) {
  if (node.is_null || (node.is_constant && node.value().is_null)) {
    return [](Buffer&, EvalContext&) { return false; };
  }
  const ConnectSchema schema = json_schema_of(node, spec.style);
  Buffer text;
  schema.append_json(text);
  const std::string subject = subject_of(spec.avro, target.topic, schema);
  const int64_t id = registry.entry_for(subject, text.str(), {target.log, target.stop}).id;
  const std::string head = registry.framing().prefix_of(id);
  const std::string_view tail = registry.framing().suffix();
  // A computed value may be null, and null has no frame.
  return [write = json_writer_between(head, node, spec.style, tail),
          null = fmt::format("{}null{}", head, tail)](Buffer& out, EvalContext& context) {
    const size_t begin = out.size();
    write(out, context);
    if (out.view(begin) == null) {
      out.truncate(begin);
    }
    return out.size() > begin;
  };
}

}  // namespace

Converter json_converter(const JsonStyle& style) {
  return [style](const Node& node, const Target&) {
    const debezium::SchemaWrapper wrapper(json_schema_of(node, style), style);
    return json_writer_between(wrapper.head, node, style, wrapper.tail);
  };
}

Converter apicurio_json_converter(const ConverterSpec& spec,
                                  std::shared_ptr<avro::Registry> registry) {
  return [spec, registry = std::move(registry)](const Node& node, const Target& target) {
    return compile_apicurio_json(spec, *registry, node, target);
  };
}

Converter string_converter() {
  return
      [](const Node& node, const Target&) { return writer_of(node, debezium::append_java_text); };
}

Converter simple_header_converter() {
  return [](const Node& node, const Target&) {
    return writer_of(node, debezium::append_connect_text);
  };
}

Converter bytes_converter(Converter delegate) {
  return [delegate = std::move(delegate)](const Node& node, const Target& target) {
    if (node.schema.type == "bytes" && node.schema.name != debezium::kDecimalName) {
      return writer_of(node, append_bytes);
    }
    if (!delegate) {
      throw Error(
          Fault{"not_bytes", target.topic},
          "a record for the topic {} has a {} where its converter takes only bytes. Use "
          "io.debezium.converters.BinaryDataConverter, with a delegate.converter.type for the rest",
          target.topic, node.schema.type);
    }
    return delegate(node, target);
  };
}

Converter quoted(Converter converter, bool is_text) {
  return [converter = std::move(converter), is_text](const Node& node,
                                                     const Target& target) -> PartWriter {
    PartWriter bare = converter(node, target);
    for (Header& header : target.headers) {
      Buffer text;
      append_base64(text, header.value);
      header.value = text.str();
    }
    return [write = std::move(bare), is_text](Buffer& out, EvalContext& context) {
      Buffer bytes;
      if (!write(bytes, context)) {
        return false;
      }
      (is_text ? append_json_string : debezium::append_quoted_base64)(out, bytes.view());
      return true;
    };
  };
}

}  // namespace binwake::converters
