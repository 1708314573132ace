cmake_minimum_required(VERSION 3.20)
project(crossdock VERSION 0.1.0 LANGUAGES C)

set(SANITIZE "" CACHE STRING "The value for -fsanitize=, such as address,undefined or thread")
option(WERROR "Treat warnings as errors" OFF)

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE CROSSDOCK_VERSION="${PROJECT_VERSION}")
add_compile_options(-g -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wvla
                    -Wno-missing-field-initializers -fstack-protector-strong $<$<BOOL:${WERROR}>:-Werror>)
if(SANITIZE)
  add_compile_options(-O1 -fsanitize=${SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${SANITIZE})
else()
  add_compile_options(-O2 -D_FORTIFY_SOURCE=2)
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
set(libraries gdk-pixbuf-2.0 gio-2.0 gnutls gmime-3.0 jansson libcurl libmicrohttpd libpq libsodium libssh
              libxml-2.0 libzip pangocairo sqlite3 xlsxwriter yaml-0.1)
foreach(library ${libraries} iso-codes)
  execute_process(COMMAND ${PKG_CONFIG_EXECUTABLE} --exists ${library} RESULT_VARIABLE is_missing)
  if(is_missing)
    string(APPEND missing " ${library}")
  endif()
endforeach()
if(missing)
  message(FATAL_ERROR "Install the development packages of these libraries, which pkg-config cannot find:${missing}")
endif()
pkg_check_modules(LIBS REQUIRED IMPORTED_TARGET ${libraries})

include(web/bundle.cmake)
include(data/embed.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
list(FILTER sources EXCLUDE REGEX "/app/main\\.c$")
add_library(core STATIC ${sources} ${embedded_data})
target_include_directories(core PUBLIC src)
target_link_libraries(core PUBLIC PkgConfig::LIBS Threads::Threads m)

add_executable(crossdock src/app/main.c)
target_link_libraries(crossdock PRIVATE core)

add_executable(load EXCLUDE_FROM_ALL bench/traffic/load.c)
target_link_libraries(load PRIVATE core)

add_executable(bare EXCLUDE_FROM_ALL bench/epod/bare.c)
target_link_libraries(bare PRIVATE PkgConfig::LIBS)

enable_testing()
add_subdirectory(packaging)
add_subdirectory(tests)
