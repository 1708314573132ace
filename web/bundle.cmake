# An app is a folder of web/ with a main.tsx. Its bundle and the files of its public/ go to web/APP in the build
# folder, and so does its service worker if it has a worker.ts. Sets `web_files` to their paths there.

find_program(NPM npm REQUIRED)
set(web ${CMAKE_CURRENT_LIST_DIR})
set(web_packages ${web}/node_modules/.package-lock.json)
add_custom_command(
  OUTPUT ${web_packages}
  COMMAND ${NPM} ci --ignore-scripts --prefer-offline --loglevel=error
  DEPENDS ${web}/package-lock.json
  WORKING_DIRECTORY ${web}
  COMMENT "Installing the packages of web/package-lock.json into web/node_modules")

file(GLOB web_mains CONFIGURE_DEPENDS RELATIVE ${web} ${web}/*/main.tsx)
foreach(main ${web_mains})
  get_filename_component(app ${main} DIRECTORY)
  file(GLOB_RECURSE app_sources CONFIGURE_DEPENDS ${web}/${app}/* ${web}/ui/*)
  file(GLOB public CONFIGURE_DEPENDS RELATIVE ${web}/${app}/public ${web}/${app}/public/*)
  set(names main.js main.js.gz main.css main.css.gz inter-latin-wght-normal.woff2 ${public})
  list(TRANSFORM names PREPEND web/${app}/ OUTPUT_VARIABLE app_files)
  add_custom_command(
    OUTPUT ${app_files}
    COMMAND ${CMAKE_COMMAND} -E copy_directory ${web}/${app}/public web/${app}
    COMMAND ${web}/node_modules/.bin/esbuild ${web}/${main} --outdir=web/${app} --bundle --minify --target=es2022
            --loader:.woff2=file --asset-names=[name] --log-level=warning
    COMMAND gzip -9 --force --keep --no-name web/${app}/main.js web/${app}/main.css
    DEPENDS ${web_packages} ${web}/tsconfig.json ${app_sources}
    COMMENT "Bundling web/${app}"
    VERBATIM)
  list(APPEND web_files ${app_files})
  if(EXISTS ${web}/${app}/worker.ts)
    add_custom_command(
      OUTPUT web/${app}/worker.js
      COMMAND ${CMAKE_COMMAND} -DSOURCE=${web}/${app}/worker.ts -DAPP=web/${app} "-DFILES=${names}"
              -P ${web}/worker.cmake
      DEPENDS ${app_files} ${web}/${app}/worker.ts ${web}/worker.cmake
      VERBATIM)
    list(APPEND web_files web/${app}/worker.js)
  endif()
endforeach()
