#pragma once

namespace leveldb {
class Env;
}

namespace binwake::cascade {

// LevelDB's access to files, with two changes. It maps no file, since mapped pages count as the
// process's memory. And it syncs a log when it leaves it, so that a synced write proves all earlier
// ones.
leveldb::Env& leveldb_files();

}  // namespace binwake::cascade
