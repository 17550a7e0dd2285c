#pragma once

#include "source/ddl/catalog.h"
#include "source/stream/context.h"
#include "source/stream/log_reader.h"

namespace binwake::stream {

// A logged statement that may be about a temporary table, which would hide the real table `id`.
// The functions below compare both possibilities with the later log and with the server.
struct AmbiguousStatement {
  const LoggedStatement& logged;
  TableId id;
  // The end of the statement's transaction.
  FilePosition end;
  // The temporary tables that are known at that position.
  const ddl::TemporaryTables& temporaries;
};

enum class Verdict : uint8_t {
  kReal,
  kTemporary,
  // The real table does not show the change. That is no proof of a temporary table, because the
  // statement may only have spelled a default or an option in another way.
  kNoEffect,
  // The real table has rows that the log does not explain. They are older than the TRUNCATE, unless
  // they were loaded with sql_log_bin=0.
  kProbablyTemporary,
  kUnknown,
};

// For an ALTER TABLE, a RENAME TABLE or a CREATE TABLE ... LIKE.
Verdict judge_by_definitions(const Context& context, LookupConnection& connection,
                             const ddl::Catalog& catalog, const AmbiguousStatement& ambiguous);

struct TruncateVerdict {
  Verdict verdict = Verdict::kUnknown;
  // Up to this position, kReal also holds for the session's later TRUNCATEs of that table.
  FilePosition real_until;
};

// For a TRUNCATE on MariaDB: a real table that was emptied has no more rows than the later log
// explains.
TruncateVerdict judge_truncate(const Context& context, LookupConnection& connection,
                               const ddl::Catalog& catalog, const AmbiguousStatement& ambiguous);

}  // namespace binwake::stream
