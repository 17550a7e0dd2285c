#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "model/change.h"
#include "model/format_options.h"

namespace binwake::debezium {

// These work on published records as text, so that no value passes through a parser.

// A key or a value without JsonConverter's wrapper, if it has one.
std::string_view payload_of(std::string_view text);

// JSON text by the fields' names.
using FieldTexts = std::map<std::string, std::string, std::less<>>;
using FieldTest = std::function<bool(std::string_view field)>;

// What a delete event has in place of the fields of the row's last event, apart from the images.
struct DeleteFields {
  // For a delete that is made now, as if it had happened at `origin`. If that has no file, the
  // event keeps its position.
  DeleteFields(const Origin& origin, int64_t now_epoch_millis);

  FieldTexts event;
  FieldTexts source;
};

// The delete event for the row that the change event `value` leaves. Hidden fields are null in
// `before`, and optional in its schema.
std::string deletion_of(std::string_view value, const DeleteFields& fields,
                        const FieldTest& is_hidden);
// The same for an unwrapped row, in which `marks` replace those fields that it has.
std::string marked_row_of(std::string_view value, const FieldTexts& marks,
                          const FieldTest& is_hidden);

// Whether a field's JSON text may be a hash by one of `rules`.
bool is_hash(std::string_view json, std::span<const ColumnRule> rules);

}  // namespace binwake::debezium
