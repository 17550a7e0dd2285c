#pragma once

#include <span>
#include <string>
#include <vector>

#include "commands/apply/event.h"
#include "model/column_notes.h"
#include "model/format_options.h"

namespace binwake::apply {

// Decodes an event's `before` or `after` into a row, which is valid until the next call.
class ImageReader {
 public:
  explicit ImageReader(const TypeModes& configured)
      : configured_(Encodings::of(configured)), modes_(configured) {}

  // Prepares for an event that was written under `noted`, which is null if the history has no note
  // from that time. The connector may have been switched to readable values since, or back.
  void expect(const Event& event, const FormsNote* noted);

  // Throws Error if the fields are not the table's columns. Only those in `is_taken` are decoded.
  std::span<Value> read(std::span<const Cell> cells, std::span<const Cell> parts,
                        const Table& table, const std::vector<bool>& is_taken);
  // The same for a delete, which `recover` may have made from a row that was published under one of
  // the `earlier` definitions. The columns that such a row cannot give are absent.
  std::span<Value> read_deleted(const Event& event, const Table& table,
                                const std::vector<bool>& is_taken,
                                std::span<const TablePtr> earlier);
  // Reads only `columns`, from the event's key if it has one, or else from its image. Empty if they
  // are not all there, or if the key has other fields or forms: the row may then live on under its
  // present key.
  std::span<Value> read_key(const Event& event, const Table& table, std::span<const size_t> columns,
                            const std::vector<bool>& is_taken);

 private:
  // Returns whether the row has the fields of `published`, and among them the key of `table`.
  bool read_as(const Event& event, const Table& published, const Table& table,
               const std::vector<bool>& is_taken);

  Encodings configured_;
  TypeModes modes_;
  std::vector<Value> values_;
  std::vector<std::string> storage_;
};

}  // namespace binwake::apply
