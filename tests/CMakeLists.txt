pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)
add_custom_target(test-programs)
add_subdirectory(fuzz)

# It is loaded ahead of a sanitizer's runtime, so it must not need one.
add_library(faults MODULE EXCLUDE_FROM_ALL faults/preload.c)
target_compile_options(faults PRIVATE -fno-sanitize=all)
target_link_options(faults PRIVATE -fno-sanitize=all)
target_link_libraries(faults PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

# The program with one more flow kind: its own list of kinds is renamed out of the way.
add_executable(crossdock-poisoned EXCLUDE_FROM_ALL faults/poison.c ../src/app/main.c ../src/app/registry.c)
set_source_files_properties(../src/app/registry.c PROPERTIES COMPILE_DEFINITIONS flow_kinds=replaced_flow_kinds)
target_link_libraries(crossdock-poisoned PRIVATE core)

add_executable(list-routes EXCLUDE_FROM_ALL list_routes.c)
target_link_libraries(list-routes PRIVATE core)
add_dependencies(test-programs faults crossdock-poisoned list-routes installable)

if(NOT CMOCKA_FOUND)
  return()
endif()

file(GLOB units CONFIGURE_DEPENDS unit/test_*.c)
foreach(source ${units})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} PRIVATE core PkgConfig::CMOCKA)
  add_dependencies(test-programs ${name})
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()
