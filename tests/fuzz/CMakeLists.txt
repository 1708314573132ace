# Each target starts from the samples that are named here, and from the files of cases/NAME. With libFuzzer its
# test is a search for faults. Without, the test runs each of those files once.
set(FUZZ_SECONDS 600 CACHE STRING "How long libFuzzer runs each target")

add_library(fuzzing STATIC EXCLUDE_FROM_ALL fuzz.c records.c replay.c)
target_link_libraries(fuzzing PUBLIC core)
add_custom_target(fuzzers)
add_dependencies(test-programs fuzzers)

function(add_fuzz_target name)
  set(target fuzz_${name})
  add_executable(${target} EXCLUDE_FROM_ALL ${target}.c)
  target_link_libraries(${target} PRIVATE fuzzing)
  add_dependencies(fuzzers ${target})

  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/)
  file(GLOB arguments CONFIGURE_DEPENDS ${ARGN} cases/${name}/*)
  if(SANITIZE MATCHES fuzzer)
    target_link_options(${target} PRIVATE -fsanitize=fuzzer)
    set(kept ${PROJECT_BINARY_DIR}/corpus/${name})
    file(MAKE_DIRECTORY ${kept})
    list(JOIN arguments , seeds)
    set(arguments -seed_inputs=${seeds} -max_total_time=${FUZZ_SECONDS} -max_len=4096 -timeout=10 -verbosity=0 -print_funcs=0
                  -print_final_stats=1 -artifact_prefix=${PROJECT_BINARY_DIR}/${name}- ${kept})
  endif()
  add_test(NAME ${target} COMMAND ${target} ${arguments} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

add_fuzz_target(layout data/layouts/* examples/air/houses.yaml)
add_fuzz_target(delimited examples/air/*.txt examples/air/*.csv examples/epod/*.csv examples/ocean/story/moves.csv)
add_fuzz_target(fixed examples/air/*.dat examples/trips/expected/*)
add_fuzz_target(xlsx)
add_fuzz_target(fhl examples/air/fhl?/* examples/air/reply.*)
add_fuzz_target(edifact examples/ocean/coarri/*.edi)
add_fuzz_target(stomp)
add_fuzz_target(mail)
add_fuzz_target(ftp_listing)
add_fuzz_target(device examples/epod/*-request.xml)
add_fuzz_target(rib examples/route/in/*)
