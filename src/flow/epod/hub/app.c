/* The files of the driver's app. They share one folder, so that its service worker covers them all. */
#include "flow/epod/hub/hub.h"
#include "http/asset.h"

static void add_slash(Request *request)
{
    request_set_header(request, MHD_HTTP_HEADER_LOCATION, "driver/");
    request_answer_bytes(request, MHD_HTTP_PERMANENT_REDIRECT, "text/plain", STR(""));
}

static void answer_file(Request *request)
{
    request_answer_asset(request, "driver", request->operands[0] ? request->operands[0] : "index.html");
}

const Route app_route = {"GET", "/driver", .handle = add_slash, .storeless = true};
const Route app_page_route = {"GET", "/driver/", .handle = answer_file, .storeless = true};
const Route app_files_route = {"GET", "/driver/*", .handle = answer_file, .storeless = true};
