# Compiler and linker settings for every target.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
# Line tables are enough for a backtrace or a profile, and cost little build time.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -g1")

# The daemon reads what tenants send. A distribution that passes flags of its own has hardened it already.
if(CMAKE_BUILD_TYPE STREQUAL Release AND NOT CMAKE_CXX_FLAGS)
  add_compile_options(-fstack-protector-strong -D_FORTIFY_SOURCE=2)
  add_link_options(LINKER:-z,relro,-z,now)
endif()

# Designated initialisers leave out fields that have defaults, on purpose.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wnon-virtual-dtor
                    -Wno-missing-field-initializers)
if(CMAKE_UNITY_BUILD)
  # It takes the sources that a unity file includes for headers.
  add_compile_options(-Wno-subobject-linkage)
endif()
# g++ 12 takes the unused string of a std::variant for a read of uninitialised memory.
add_compile_options($<$<AND:$<CXX_COMPILER_ID:GNU>,$<CONFIG:Release>>:-Wno-maybe-uninitialized>)
if(WEFT_WERROR)
  add_compile_options(-Werror)
endif()

if(WEFT_SANITIZE)
  add_compile_options(-fsanitize=${WEFT_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  # These checks of pointers double g++'s time, and find little that ASan does not. The fuzzers keep them.
  add_compile_options("$<$<CXX_COMPILER_ID:GNU>:-fno-sanitize=null,alignment,pointer-overflow,vptr,object-size>")
  # The instrumentation hides the ranges of values from these warnings, which the plain build checks.
  add_compile_options(-Wno-conversion -Wno-maybe-uninitialized)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${WEFT_SANITIZE})
endif()

find_program(WEFT_CCACHE ccache)
if(WEFT_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # Relative paths let every checkout share one cache. So does a package's build, though debhelper sets LC_ALL.
  set(CMAKE_CXX_COMPILER_LAUNCHER env -u LC_ALL CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1 ${WEFT_CCACHE})
endif()

find_program(WEFT_MOLD mold)
if(WEFT_MOLD)
  add_link_options(-fuse-ld=mold)
endif()
