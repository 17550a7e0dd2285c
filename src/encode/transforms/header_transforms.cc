#include <algorithm>

#include "base/text.h"
#include "encode/transforms/params.h"

namespace binwake::transforms {
namespace {

// Connect guesses a literal's type, which shows when it is written: 1.50 becomes 1.5.
Node node_of(const std::string& literal) {
  using debezium::plain_schema;
  static const Pattern number(R"(-?\d{1,18}(\.\d+)?)");
  if (equal_ignoring_case(literal, "true") || equal_ignoring_case(literal, "false")) {
    return Node::constant(plain_schema("boolean"), Datum::of_integer(literal.size() == 4 ? 1 : 0));
  }
  if (!number.matches(literal)) {
    return Node::text("", literal);
  }
  const size_t point = std::min(literal.find('.'), literal.size());
  if (literal.find_first_not_of("0.", point) != std::string::npos) {
    return Node::constant(plain_schema("float"), Datum::of_real(*parse_number<float>(literal)));
  }
  const int64_t whole = *parse_number<int64_t>(literal.substr(0, point));
  int bits = 8;
  while (bits < 64 && (whole >> (bits - 1)) != (whole < 0 ? -1 : 0)) {
    bits *= 2;
  }
  return Node::constant(plain_schema(fmt::format("int{}", bits)), Datum::of_integer(whole));
}

}  // namespace

Transform make_insert_header(Params& params) {
  const Node header = node_of(params.required("value.literal")).named(params.required("header"));
  return {[header](RecordTemplate& record) { record.headers.push_back(header); }};
}

Transform make_header_from(Params& params) {
  const std::vector<std::string> fields = params.required_list("fields");
  const std::vector<std::string> headers = params.required_list("headers");
  if (fields.size() != headers.size()) {
    params.error("headers", "has to name one header for each of the fields");
  }
  params.required("operation");
  return {[which = params.part, fields, headers, nulls = params.null_policy(),
           moves = params.choice("operation", {"copy", "move"}) == "move"](RecordTemplate& record) {
    Node& node = record.require_struct(record.*which);
    for (size_t i = 0; i < fields.size(); ++i) {
      record.headers.push_back(record.field_of(node, fields[i], nulls).named(headers[i]));
    }
    if (moves) {
      std::erase_if(node.fields, [&](const Node& field) {
        return std::ranges::count(fields, field.name()) > 0;
      });
      plan::rebuild(node, nulls);
    }
  }};
}

}  // namespace binwake::transforms
