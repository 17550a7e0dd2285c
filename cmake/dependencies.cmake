find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(GnuTLS REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(mimalloc REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(simdjson REQUIRED)
find_package(yaml-cpp REQUIRED)
find_library(CCTZ cctz REQUIRED)
# LevelDB's own CMake package would also need Snappy's development files.
find_library(LEVELDB leveldb REQUIRED)

pkg_check_modules(curl REQUIRED IMPORTED_TARGET libcurl>=7.87)
pkg_check_modules(deflate REQUIRED IMPORTED_TARGET libdeflate)
pkg_check_modules(microhttpd REQUIRED IMPORTED_TARGET libmicrohttpd>=0.9.71)
pkg_check_modules(pcre2 REQUIRED IMPORTED_TARGET libpcre2-8)
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-core)
pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET sqlite3)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)

# src/net/mysql/connector_c.cc relies on the internals of these releases.
pkg_check_modules(mariadb REQUIRED IMPORTED_TARGET libmariadb>=3.3)
if(mariadb_VERSION VERSION_GREATER_EQUAL 3.5)
  message(FATAL_ERROR "binwake needs MariaDB Connector/C 3.3 or 3.4, and found ${mariadb_VERSION}. "
    "Name the prefix of such a release with -DCMAKE_PREFIX_PATH=DIR")
endif()

# Older releases cannot log in to Kafka 4 with SCRAM. scripts/install-librdkafka fills this prefix.
set(pinned_librdkafka ${PROJECT_SOURCE_DIR}/build/librdkafka)
list(APPEND CMAKE_PREFIX_PATH ${pinned_librdkafka})
pkg_check_modules(librdkafka IMPORTED_TARGET rdkafka>=2.6.1)
if(NOT librdkafka_FOUND)
  message(FATAL_ERROR "binwake needs librdkafka 2.6.1 or later. Run scripts/install-librdkafka, "
    "or name the prefix of your own with -DCMAKE_PREFIX_PATH=DIR")
endif()
# The pinned library comes from a newer assembler. When ld 2.40 relaxes its GOT references, it turns
# `push function@GOTPCREL` into a call of that function, and every producer crashes.
target_link_options(PkgConfig::librdkafka INTERFACE LINKER:--no-relax)
# It also has its own C11 threads, which must not replace glibc's for other libraries.
target_link_options(PkgConfig::librdkafka INTERFACE LINKER:--exclude-libs,librdkafka.a)

# tools/check_layers.py keeps each client library's headers inside the folder that wraps it.
add_library(binwake_dependencies INTERFACE)
target_include_directories(binwake_dependencies INTERFACE src)
target_link_libraries(binwake_dependencies INTERFACE
  ${CCTZ} ${LEVELDB} CLI11::CLI11 fmt::fmt GnuTLS::GnuTLS nlohmann_json::nlohmann_json OpenSSL::SSL
  PkgConfig::curl PkgConfig::deflate PkgConfig::librdkafka PkgConfig::mariadb PkgConfig::microhttpd
  PkgConfig::pcre2 PkgConfig::prometheus PkgConfig::sqlite PkgConfig::zstd simdjson::simdjson
  spdlog::spdlog Threads::Threads yaml-cpp)
