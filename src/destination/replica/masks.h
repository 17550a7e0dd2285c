#pragma once

#include <map>
#include <optional>
#include <string>

#include "destination/replica/spec.h"

// What --mask means for a replica, whose columns have types and keys.
namespace binwake::replica {

// Fewer digits of a hash could make two rows one.
constexpr size_t kKeyHashDigits = 32;

// How many hexadecimal digits the hashes of a source's column have.
size_t hash_digits_of(const Column& source);

// What a blank is in a column of the target, as MySQL prints it: the empty string in a column of
// text or bytes, and otherwise NULL or, where that is not allowed, the type's zero. Absent for
// NULL.
std::optional<std::string> blank_of(ColumnType type, bool is_nullable);

bool is_in_key(const Table& table, const std::string& column);

// Throws DeliveryError if a column's mask does not fit its type or the table's key.
void check_masked_columns(const Spec& spec, const Table& source);
// For a masked column that the target computes. Throws DeliveryError if no masked column goes into
// it, since the target would then arrive at the clear value.
void check_computed_column(const Spec& spec, const Table& source, const std::string& name);

enum class MaskMethod : uint8_t { kBlank, kHash };

// The columns that a replica has masked so far, by the target's names. It is stored with the
// position, so that neither a restart nor `verify` can forget a mask.
using MaskedColumns = std::map<ColumnId, MaskMethod>;

constexpr const char* kMaskedColumnsPart = "masks";
// The column's key in MaskedColumns.
ColumnId masked_column_key(const TableId& target, const std::string& name);
std::string write_masked_columns(const MaskedColumns& columns);
// Throws Error.
MaskedColumns read_masked_columns(const std::string& text);

}  // namespace binwake::replica
