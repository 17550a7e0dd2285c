# One library for each folder of src/. Its tests sit beside the code, named *_test.cc.
function(binwake_layer name)
  cmake_parse_arguments(LAYER "" "" "USES;LIBRARIES" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS src/${name}/*.cc)
  list(FILTER sources EXCLUDE REGEX "(_test|_fuzz|/main)\\.cc$")
  list(TRANSFORM LAYER_USES PREPEND binwake_)
  add_library(binwake_${name} STATIC ${sources})
  set_target_properties(binwake_${name} PROPERTIES
    UNITY_BUILD ${BINWAKE_UNITY} UNITY_BUILD_BATCH_SIZE 0)
  if(BINWAKE_UNITY AND CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    # It takes a type alias that two files of the unit both declare for a shadow. GCC does not.
    target_compile_options(binwake_${name} PRIVATE -Wno-shadow)
  endif()
  target_include_directories(binwake_${name} PUBLIC src)
  target_link_libraries(binwake_${name} PUBLIC ${LAYER_USES} PRIVATE ${LAYER_LIBRARIES})
endfunction()

# Compiles data files into a layer, as `std::string_view binwake::<function>(file_name)`. That gives
# an empty view for any other name.
function(binwake_embed layer function)
  set(cases "")
  foreach(file ${ARGN})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    cmake_path(GET file FILENAME name)
    file(READ ${file} bytes HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
    string(APPEND cases "  if (name == \"${name}\") return \"${bytes}\"sv;\n")
  endforeach()
  file(CONFIGURE OUTPUT ${function}.cc CONTENT [=[
#include <string_view>
namespace binwake {
std::string_view @function@(std::string_view name) {
  using namespace std::string_view_literals;
@cases@  return {};
}
}
]=] @ONLY)
  target_sources(binwake_${layer} PRIVATE ${PROJECT_BINARY_DIR}/${function}.cc)
  set_source_files_properties(${PROJECT_BINARY_DIR}/${function}.cc PROPERTIES
    SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

# One program for each *_fuzz.cc, linked to the layer that it sits in.
function(binwake_fuzzers)
  file(GLOB sources CONFIGURE_DEPENDS src/*/*_fuzz.cc)
  add_custom_target(fuzzers)
  foreach(source ${sources})
    cmake_path(GET source STEM name)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME layer)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE binwake_${layer} -fsanitize=fuzzer)
    add_dependencies(fuzzers ${name})
  endforeach()
endfunction()

function(binwake_unit_tests)
  find_package(GTest REQUIRED)
  find_library(RAPIDCHECK rapidcheck REQUIRED)
  file(GLOB sources CONFIGURE_DEPENDS src/*/*_test.cc)
  add_executable(unit_tests ${sources})
  # The fuzz targets are compiled here too, so that they are checked without Clang.
  file(GLOB fuzz_sources CONFIGURE_DEPENDS src/*/*_fuzz.cc)
  add_library(fuzz_sources OBJECT ${fuzz_sources})
  target_link_libraries(fuzz_sources PRIVATE binwake_cli)
  add_dependencies(unit_tests fuzz_sources)
  target_link_libraries(unit_tests PRIVATE binwake_cli GTest::gmock_main ${RAPIDCHECK})
endfunction()
