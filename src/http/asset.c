#include "http/asset.h"

#include "base/builtin.h"

#include <inttypes.h>

#define PAGE_POLICY                                                                                          \
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; font-src 'self'; " \
    "connect-src 'self'; manifest-src 'self'; worker-src 'self'; base-uri 'none'; form-action 'none'; "      \
    "frame-ancestors 'none'"

static const char *type_of(const char *name)
{
    static const char *const types[][2] = {
        {".html", "text/html; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".svg", "image/svg+xml"},
        {".png", "image/png"},
        {".woff2", "font/woff2"},
        {".webmanifest", "application/manifest+json"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if (g_str_has_suffix(name, types[i][0]))
            return types[i][1];
    return NULL;
}

void request_answer_asset(Request *request, const char *app, const char *name)
{
    const char *path = arena_printf(request->arena, "web/%s/%s", app, name), *type = type_of(name);
    Str bytes = type && !strchr(name, '/') ? builtin_file(path) : (Str){0};
    if (!bytes.p) {
        request_refuse(request, MHD_HTTP_NOT_FOUND, "There is nothing at this address.");
        return;
    }
    Str packed = builtin_file(arena_printf(request->arena, "%s.gz", path));
    if (packed.p && strstr(str_of(request_header(request, MHD_HTTP_HEADER_ACCEPT_ENCODING)).p, "gzip")) {
        request_set_header(request, MHD_HTTP_HEADER_CONTENT_ENCODING, "gzip");
        bytes = packed;
    }
    const char *tag = arena_printf(request->arena, "\"%016" PRIx64 "\"", str_hash(bytes, 0));
    request_set_header(request, MHD_HTTP_HEADER_ETAG, tag);
    request_set_header(request, MHD_HTTP_HEADER_VARY, MHD_HTTP_HEADER_ACCEPT_ENCODING);
    request_set_header(request, MHD_HTTP_HEADER_CACHE_CONTROL, "no-cache");
    request_set_header(request, MHD_HTTP_HEADER_CONTENT_SECURITY_POLICY, PAGE_POLICY);
    request_set_header(request, "Referrer-Policy", "same-origin");
    bool known = g_strcmp0(request_header(request, MHD_HTTP_HEADER_IF_NONE_MATCH), tag) == 0;
    request_answer_bytes(request, known ? MHD_HTTP_NOT_MODIFIED : MHD_HTTP_OK, type, bytes);
}
