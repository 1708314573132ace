# Builds the files of data/, the schemas and `web_files` into the program, for builtin_file().
# Sets `embedded_data` to the C file.

file(GLOB_RECURSE data_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/data
     data/layouts/* data/rules/* data/demo/* data/init/*)
list(TRANSFORM data_files PREPEND ${PROJECT_SOURCE_DIR}/data/ OUTPUT_VARIABLE data_paths)

find_program(PYTHON python3 REQUIRED)
pkg_check_modules(ISO_CODES REQUIRED iso-codes)
set(iso_codes ${ISO_CODES_PREFIX}/share/iso-codes/json)
file(GLOB code_sources CONFIGURE_DEPENDS data/codes/*.* ${iso_codes}/*.json)
set(code_tables codes/airline-pairs.txt codes/airlines.txt codes/airports.txt codes/countries.txt
                codes/currencies.txt codes/prefixes.txt)
add_custom_command(
  OUTPUT ${code_tables}
  COMMAND ${PYTHON} ${PROJECT_SOURCE_DIR}/data/codes/generate.py ${iso_codes} codes
  DEPENDS ${code_sources}
  COMMENT "Generating the code tables")
list(APPEND data_files ${code_tables} ${web_files})
list(APPEND data_paths ${code_tables} ${web_files})

list(TRANSFORM data_files REPLACE ".+" "<file>\\0</file>" OUTPUT_VARIABLE entries)

# A schema folder's owner is its flow kind, or else the first folder of its path.
file(GLOB_RECURSE scripts CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/*.sql)
foreach(script ${scripts})
  file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR}/src ${script})
  string(REGEX REPLACE "^(flow/)?([^/]+)/.*/" "schema/\\2/" alias ${path})
  list(APPEND entries "<file alias=\"${alias}\">${script}</file>")
  list(APPEND data_paths ${script})
endforeach()
list(JOIN entries "\n" entries)
file(CONFIGURE OUTPUT data.gresource.xml
     CONTENT "<gresources><gresource prefix=\"/\">\n${entries}\n</gresource></gresources>\n")

find_program(COMPILE_RESOURCES glib-compile-resources REQUIRED)
set(embedded_data ${PROJECT_BINARY_DIR}/data.c)
add_custom_command(
  OUTPUT ${embedded_data}
  COMMAND ${COMPILE_RESOURCES} --generate-source --c-name builtin --target ${embedded_data}
          --sourcedir ${PROJECT_SOURCE_DIR}/data --sourcedir ${PROJECT_BINARY_DIR} data.gresource.xml
  DEPENDS ${PROJECT_BINARY_DIR}/data.gresource.xml ${data_paths}
  COMMENT "Embedding data/")
set_source_files_properties(${embedded_data} PROPERTIES COMPILE_OPTIONS -w)
