# Under Emscripten this builds the WebAssembly module, and otherwise the native tests.
cmake_minimum_required(VERSION 3.24)
project(texel LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

option(TEXEL_FUZZ "Build the libFuzzer target in place of the native tests; needs clang" OFF)

# Buffers of words are read as floats and as integers alike.
add_compile_options(-Wall -Wextra -Wno-unknown-pragmas -fno-strict-aliasing)

if(EMSCRIPTEN)
  add_compile_options(-Oz -DNDEBUG -fwasm-exceptions -msimd128 -mnontrapping-fptoint -sWASM_WORKERS
    -fno-threadsafe-statics -fno-c++-static-destructors
    # The names of types would only serve embind's own error messages.
    -fno-rtti -DEMSCRIPTEN_HAS_UNBOUND_TYPE_NAMES=0)
else()
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_compile_options(-g1 -D_GLIBCXX_ASSERTIONS ${sanitizers})
  add_link_options(${sanitizers})
  if(TEXEL_FUZZ)
    add_compile_options(-O1 -fsanitize=fuzzer-no-link)
  endif()
endif()

if(EMSCRIPTEN)
  # It searches only under its own root, since the system's headers would clash with its own.
  list(APPEND CMAKE_FIND_ROOT_PATH $ENV{CMAKE_PREFIX_PATH})
endif()
include(FetchContent)
FetchContent_Declare(nlohmann_json
  URL https://github.com/nlohmann/json/releases/download/v3.12.0/json.tar.xz FIND_PACKAGE_ARGS 3)
FetchContent_MakeAvailable(nlohmann_json)

file(GLOB_RECURSE glsl_files CONFIGURE_DEPENDS glsl/*.glsl)
add_custom_command(
  OUTPUT glsl_files.cpp
  COMMAND ${CMAKE_COMMAND} -DGLSL_DIR=${PROJECT_SOURCE_DIR}/glsl -DOUTPUT=glsl_files.cpp
          -P ${PROJECT_SOURCE_DIR}/tools/embed-glsl.cmake
  DEPENDS ${glsl_files} tools/embed-glsl.cmake
  COMMENT "Embedding GLSL")

file(GLOB host_sources CONFIGURE_DEPENDS src/host/loops/*.cpp)
file(GLOB other_sources CONFIGURE_DEPENDS
  src/core/*.cpp src/graph/*.cpp src/host/*.cpp src/shader/*.cpp src/ir/*.cpp src/passes/*.cpp
  src/memory/*.cpp src/runtime/*.cpp src/kernels/*.cpp src/engine/*.cpp)
add_library(texel_host OBJECT ${host_sources})
add_library(texel_core OBJECT ${other_sources} glsl_files.cpp)
foreach(target texel_host texel_core)
  target_include_directories(${target} PUBLIC src)
  target_precompile_headers(${target} PRIVATE src/core/precompiled.h)
endforeach()
target_link_libraries(texel_core PUBLIC nlohmann_json::nlohmann_json)

if(EMSCRIPTEN)
  target_compile_options(texel_host PRIVATE -O2 -fno-unroll-loops -Wno-pass-failed)
  target_compile_options(texel_core PUBLIC -flto)
  # Profiles of the page's thread lead here. With -O2 everywhere, the script-tag file is 476 KB
  # gzipped, where its limit is 360.
  set(hot_sources
    # Each op
    src/bindings/mailbox.cpp src/kernels/call.cpp src/core/shape.cpp src/core/view.cpp
    src/graph/node.cpp src/graph/tensor.cpp src/graph/subgraph.cpp
    src/bindings/small_blocks.cpp
    # Each node of a job, and each draw
    src/engine/recording.cpp src/gl/texture.cpp
    # Each element of an upload, and each word of a shader
    src/gl/upload.cpp src/core/layout.cpp src/core/encoding.cpp src/core/compact.cpp
    src/core/fingerprint.cpp src/shader/glsl.cpp)
  set_source_files_properties(${hot_sources} PROPERTIES
    COMPILE_OPTIONS "-O2;-fno-unroll-loops" SKIP_PRECOMPILE_HEADERS ON)
  file(GLOB module_sources CONFIGURE_DEPENDS src/gl/*.cpp src/bindings/*.cpp)
  set(object_ids ${PROJECT_SOURCE_DIR}/src/bindings/object_ids.js)
  set(side_module ${PROJECT_SOURCE_DIR}/src/bindings/side_module.js)
  set(heap_growth ${PROJECT_SOURCE_DIR}/src/bindings/heap_growth.js)
  # See src/bindings/relaxed_tiles.cpp.
  add_executable(texel ${module_sources})
  foreach(loop wide depthwise)
    set(source ${PROJECT_SOURCE_DIR}/src/host/loops/${loop}_tiles.cpp)
    add_custom_command(
      OUTPUT embedded_${loop}.cpp
      COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -O2 -fno-unroll-loops -mrelaxed-simd -sSIDE_MODULE=2
              -Wl,--max-memory=2147483648 -Wno-version-check -I${PROJECT_SOURCE_DIR}/src
              -MD -MF ${loop}.d -MT embedded_${loop}.cpp -o ${loop}.wasm ${source}
      COMMAND ${CMAKE_COMMAND} -DINPUT=${loop}.wasm -DOUTPUT=embedded_${loop}.cpp -DNAME=${loop}Tiles
              -P ${PROJECT_SOURCE_DIR}/tools/embed-relaxed-tiles.cmake
      DEPENDS ${source} tools/embed-relaxed-tiles.cmake
      DEPFILE ${loop}.d
      COMMENT "Embedding the ${loop} tiles for relaxed SIMD")
    target_sources(texel PRIVATE embedded_${loop}.cpp)
  endforeach()
  target_link_libraries(texel PRIVATE texel_core texel_host embind)
  target_precompile_headers(texel REUSE_FROM texel_core)
  set_target_properties(texel PROPERTIES LINK_DEPENDS "${object_ids};${side_module};${heap_growth}")
  target_link_options(texel PRIVATE
    -O2 -fno-rtti -fwasm-exceptions -Wno-version-check --js-library=${object_ids}
    --js-library=${side_module} -sALLOW_TABLE_GROWTH
    -sDEFAULT_LIBRARY_FUNCS_TO_INCLUDE=$reuseObjectIds
    -sMIN_WEBGL_VERSION=2 -sMAX_WEBGL_VERSION=2 -sGL_TRACK_ERRORS=0 -sGL_ENABLE_GET_PROC_ADDRESS=0
    -sGL_SUPPORT_AUTOMATIC_ENABLE_EXTENSIONS=0
    # js/module/module.ts instantiates, at once where it may. MODULARIZE would always await the instance.
    -sENVIRONMENT=web,worker
    -sINCOMING_MODULE_JS_API=instantiateWasm,wasmMemory
    # js/module/threads.ts makes the memory, and shares it only where threads can run.
    -sWASM_WORKERS -sINITIAL_MEMORY=16MB -sMAXIMUM_MEMORY=2GB --post-js=${heap_growth}
    -sEXPORTED_RUNTIME_METHODS=GL,HEAP32,HEAPF64,lengthBytesUTF8,stringToUTF8
    # No eval, for pages with a strict Content-Security-Policy.
    -sDYNAMIC_EXECUTION=0 -sEMBIND_AOT
    -sFILESYSTEM=0 -sALLOW_MEMORY_GROWTH -sSTACK_SIZE=256KB)
else()
  FetchContent_Declare(Catch2
    URL https://github.com/catchorg/Catch2/archive/refs/tags/v3.8.1.tar.gz FIND_PACKAGE_ARGS 3)
  FetchContent_MakeAvailable(Catch2)

  if(TEXEL_FUZZ)
    file(GLOB fuzz_sources CONFIGURE_DEPENDS tests/fuzz/*.cpp)
    add_executable(texel_fuzzer ${fuzz_sources})
    target_link_libraries(texel_fuzzer PRIVATE texel_core texel_host)
    target_link_options(texel_fuzzer PRIVATE -fsanitize=fuzzer)
    set_source_files_properties(tests/fuzz/examples.cpp PROPERTIES
      COMPILE_OPTIONS -fno-sanitize=fuzzer-no-link)
  else()
    find_package(Threads REQUIRED)
    file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS tests/native/*.cpp)
    add_executable(texel_tests ${test_sources})
    target_link_libraries(texel_tests PRIVATE texel_core texel_host Catch2::Catch2WithMain Threads::Threads)
    target_include_directories(texel_tests PRIVATE tests/native)
    target_precompile_headers(texel_tests PRIVATE src/core/precompiled.h <catch2/catch_test_macros.hpp>)
  endif()
endif()
