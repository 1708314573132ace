# Bundles the service worker SOURCE into the folder APP, with the names of the app's FILES and a hash of them all.
# A browser installs a worker again only when its bytes change.

list(FILTER FILES EXCLUDE REGEX "\\.gz$")
foreach(name ${FILES})
  file(SHA256 ${APP}/${name} digest)
  string(SHA256 release "${release}${digest}")
endforeach()
list(JOIN FILES "\",\"" names)
execute_process(
  COMMAND ${CMAKE_CURRENT_LIST_DIR}/node_modules/.bin/esbuild ${SOURCE} --outdir=${APP} --bundle --minify
          --target=es2022 --log-level=warning "--define:RELEASE=\"${release}\"" "--define:FILES=[\"${names}\"]"
  COMMAND_ERROR_IS_FATAL ANY)
