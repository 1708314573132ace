/* The files of the web apps. */
#pragma once

#include "http/route.h"

/* Answers with the built-in file web/APP/NAME. The build gives each gzipped too, as NAME.gz. */
void request_answer_asset(Request *request, const char *app, const char *name);
