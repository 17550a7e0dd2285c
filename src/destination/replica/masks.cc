#include "destination/replica/masks.h"

#include <algorithm>

#include "base/error.h"
#include "base/json_tree.h"

namespace binwake::replica {
namespace {

void check_hash(const ColumnId& id, const Column& column, bool is_key) {
  using enum ColumnType;
  if ((column.type != kChar && column.type != kVarChar && column.type != kText) ||
      column.type_name == "JSON") {
    throw DeliveryError(
        "column {0} is {1}, which cannot hold a hash. On a replica, only CHAR, VARCHAR and TEXT "
        "can. {2}",
        id.to_string(), column.type_name,
        is_key ? "It is in the table's key, so it cannot be blank either. Leave the table out "
                 "with --exclude-table " +
                     id.table.to_string()
               : fmt::format("Blank it with --mask {0}, or leave it out with --skip-column {0}",
                             id.to_string()));
  }
  if (is_key && hash_digits_of(column) < kKeyHashDigits) {
    throw DeliveryError(
        "column {} is in its table's key, and holds only {} digits of a hash, so two rows could "
        "get one key. Widen it to {} characters on the source, or leave the table out with "
        "--exclude-table {}",
        id.to_string(), hash_digits_of(column), kKeyHashDigits, id.table.to_string());
  }
}

void check_blank(const ColumnId& id, const Column& column, bool is_key) {
  if (is_key) {
    throw DeliveryError(
        "column {0} is in its table's key, which a blank would make the same for all rows. If it "
        "is text, hash it with --mask {0}=hash. Or leave the table out with --exclude-table {1}",
        id.to_string(), id.table.to_string());
  }
  if (!column.nullable && !blank_of(column.type, false)) {
    throw DeliveryError(
        "column {0} is {1} NOT NULL, which has no blank value. Leave it out with --skip-column {0}",
        id.to_string(), column.type_name);
  }
}

}  // namespace

size_t hash_digits_of(const Column& source) {
  constexpr int kDigitsMax = 64;
  const int length = source.length.value_or(0);
  return static_cast<size_t>(length > 0 ? std::min(length, kDigitsMax) : kDigitsMax);
}

std::optional<std::string> blank_of(ColumnType type, bool is_nullable) {
  using enum ColumnType;
  if (type >= kChar && type <= kBlob) {
    return "";
  }
  if (is_nullable) {
    return std::nullopt;
  }
  switch (type) {
    case kDate:
      return "0000-00-00";
    case kTime:
      return "00:00:00";
    case kDateTime:
    case kTimestamp:
      return "0000-00-00 00:00:00";
    case kEnum:
    case kSet:
      return "";
    case kJson:
      return "null";
    default:
      return type <= kYear ? std::optional("0") : std::nullopt;
  }
}

bool is_in_key(const Table& table, const std::string& column) {
  return std::ranges::any_of(
      table.key, [&](const std::string& name) { return same_column_name(name, column); });
}

void check_masked_columns(const Spec& spec, const Table& source) {
  for (const Column& column : source.columns) {
    if (const ColumnRule* mask = spec.mask_of(source, column.name)) {
      const auto check = mask->hashes() ? check_hash : check_blank;
      check({source.id, column.name}, column, is_in_key(source, column.name));
    }
  }
}

void check_computed_column(const Spec& spec, const Table& source, const std::string& name) {
  const ColumnId id{source.id, name};
  const auto is_masked_operand = [&](const ColumnId& origin) {
    return !same_column_name(origin.name, name) && spec.mask_of(source, origin.name) != nullptr;
  };
  if (!spec.selection.lineage ||
      std::ranges::none_of(spec.selection.lineage->origins_of(id), is_masked_operand)) {
    throw DeliveryError(
        "column {0} is computed from columns that are not masked, so the replica would compute its "
        "clear value. Mask one of those too, or leave it out with --skip-column {0}",
        id.to_string());
  }
}

ColumnId masked_column_key(const TableId& target, const std::string& name) {
  return {target, fold_name(name)};
}

std::string write_masked_columns(const MaskedColumns& columns) {
  Json list = Json::array();
  for (const auto& [id, method] : columns) {
    list.push_back({{"database", id.table.database},
                    {"table", id.table.name},
                    {"column", id.name},
                    {"mask", method == MaskMethod::kHash ? "hash" : "blank"}});
  }
  return to_text({{"columns", std::move(list)}});
}

MaskedColumns read_masked_columns(const std::string& text) {
  const Json tree = parse_object(text);
  MaskedColumns columns;
  try {
    for (const Json& each : tree.at("columns")) {
      const auto field = [&](const char* name) { return each.at(name).get<std::string>(); };
      columns[{{field("database"), field("table")}, field("column")}] =
          field("mask") == "hash" ? MaskMethod::kHash : MaskMethod::kBlank;
    }
  } catch (const Json::exception&) {
    throw Error("it is no list of masked columns");
  }
  return columns;
}

}  // namespace binwake::replica
