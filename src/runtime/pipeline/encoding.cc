#include "runtime/pipeline/encoding.h"

#include "base/error.h"
#include "encode/converters/converters.h"
#include "encode/transforms/catalog.h"

namespace binwake::pipeline {
namespace {

plan::Converter make_converter(const ConverterSpec& spec,
                               std::shared_ptr<avro::Registry> registry) {
  using enum ConverterSpec::Kind;
  if (spec.kind == kAvro) {
    return converters::avro_converter(spec, std::move(registry));
  }
  if (spec.kind == kApicurioJson) {
    return converters::apicurio_json_converter(spec, std::move(registry));
  }
  if (spec.kind == kBytes) {
    return converters::bytes_converter(
        spec.delegate.empty()
            ? nullptr
            : make_converter(spec.delegate[0], avro::open_registry(spec.delegate[0])));
  }
  return spec.kind == kJson ? converters::json_converter(spec.style)
                            : converters::string_converter();
}

bool writes_json(const ConverterSpec& spec) {
  using enum ConverterSpec::Kind;
  return spec.kind == kJson || spec.kind == kApicurioJson;
}

}  // namespace

Encoding build_encoding(const PipelineSpec& spec) {
  const EncodingSpec& wanted = spec.encoding;
  if (wanted.is_plain()) {
    return {};
  }
  auto [chain, findings] = transforms::make_chain(wanted, spec.format.types.release);
  if (!findings.errors.empty()) {
    throw UsageError("{} {}", findings.errors[0].first, findings.errors[0].second);
  }
  const auto for_part = [&](const ConverterSpec& part, const auto& registry) {
    const plan::Converter converter = make_converter(part, registry);
    return wanted.as_lines && !writes_json(part)
               ? converters::quoted(converter, part.kind == ConverterSpec::Kind::kString)
               : converter;
  };
  Encoding encoding{nullptr, avro::open_registry(wanted.key), avro::open_registry(wanted.value)};
  chain.key = for_part(wanted.key, encoding.key_registry);
  chain.value = for_part(wanted.value, encoding.value_registry);
  chain.header = wanted.header ? make_converter(*wanted.header, avro::open_registry(*wanted.header))
                               : converters::simple_header_converter();
  chain.tolerates_errors = wanted.tolerates_errors;
  chain.reserved_topics = wanted.reserved_topics;
  encoding.chain = std::make_shared<const plan::TransformChain>(std::move(chain));
  return encoding;
}

}  // namespace binwake::pipeline
