#include "connector/http/client.h"

#include "base/clock.h"
#include "base/secret.h"
#include "base/url.h"

enum { MAX_WORDS = 400, LONGEST_WAIT_SECONDS = 3600 };

#define CHECK_PROXY "check the user and password in the hub's https_proxy or http_proxy"

void client_init(HttpClient *client, const ConnectorSetup *setup)
{
    *client = (HttpClient){.setup = setup, .options = setup->options, .secrets = arena_new_small()};
}

void client_clear(HttpClient *client)
{
    arena_free(client->secrets);
    oauth_grant_drop(&client->grant);
}

/* Another server would be another endpoint, which must not get what waits for this one. */
static bool read_url(HttpClient *client, GError **error)
{
    const ConnectorSetup *setup = client->setup;
    const char *url = setup->location;
    client->url = url;
    if (!setup->url_file)
        return true;
    if (!secret_read(setup->url_file, client->secrets, &url, error))
        return false;
    if (!g_str_equal(url_shown(url, URL_SHOW_HOST, client->secrets), setup->url))
        return fail(error, ERROR_AWAY,
                    "%s now names another server; check it, and have the hub reload its configuration",
                    setup->url_file);
    client->url = url;
    return true;
}

bool client_prepare(HttpClient *client, GError **error)
{
    const HttpOptions *options = client->options;
    arena_reset(client->secrets);
    client->password = client->token = NULL;
    if (!read_url(client, error) ||
        !access_password(&options->access, client->secrets, &client->password, error))
        return false;
    if (!options->oauth_client)
        return !options->token_file ||
               secret_read(options->token_file, client->secrets, &client->token, error);
    if (!oauth_grant_refresh(&client->grant, options->oauth_client, &options->access, client->setup, error))
        return false;
    client->token = arena_strdup(client->secrets, client->grant.token);
    return true;
}

struct curl_slist *client_begin(const HttpClient *client, Easy *easy, const char *url,
                                struct curl_slist *headers)
{
    if (client->token) {
        g_autofree char *line = g_strconcat("Authorization: Bearer ", client->token, NULL);
        headers = curl_slist_append(headers, line);
    }
    for (size_t i = 0; i < client->options->header_lines.n; i++)
        headers = curl_slist_append(headers, client->options->header_lines.items[i].p);
    curl_easy_setopt(easy->curl, CURLOPT_URL, url);
    curl_easy_setopt(easy->curl, CURLOPT_HTTPHEADER, headers);
    easy_begin(easy, client->password);
    return headers;
}

bool client_note_answer(HttpClient *client, const Easy *easy, int64_t grant_number)
{
    long status = 0;
    curl_off_t seconds = 0;
    curl_easy_getinfo(easy->curl, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(easy->curl, CURLINFO_RETRY_AFTER, &seconds);
    if ((status == 429 || status == 503) && seconds > 0) {
        int64_t asked = clock_steady() + MIN(seconds, LONGEST_WAIT_SECONDS) * SECOND;
        client->resume_at = MAX(client->resume_at, asked);
    }
    if (status != 401 || !client->options->oauth_client)
        return false;
    if (grant_number == client->grant.number)
        oauth_grant_drop(&client->grant);
    return true;
}

int64_t client_wait_left(const HttpClient *client)
{
    int64_t left = client->resume_at - clock_steady();
    return MAX(left, 0);
}

static const char *next_step(const HttpClient *client, long status)
{
    if (status == 401 || status == 403)
        return client->options->oauth_client ? "check `scope` under `oauth`, and the client's rights"
                                             : "check `user` and the password, or the token";
    if (status == 407)
        return CHECK_PROXY;
    if (status / 100 == 3)
        return "change the url, since redirects are not followed";
    return status == 404 ? "check the url's path" : "if it goes on, check the server's log";
}

/* A server may quote the request: the URL, which for a later page is not the endpoint's, or the sign-in. */
static const char *without_secrets(const HttpClient *client, const Easy *easy, const char *text, Arena *arena)
{
    GString *rest = g_string_assign(arena_string(arena), text);
    if (client->token)
        g_string_replace(rest, client->token, "***", 0);
    if (client->password && *client->password)
        g_string_replace(rest, client->password, "***", 0);

    const char *asked = client->url;
    curl_easy_getinfo(easy->curl, CURLINFO_EFFECTIVE_URL, &asked);
    UrlShowing showing = client->setup->url_file ? URL_SHOW_HOST : URL_SHOW_PATH;
    text = url_redact(rest->str, client->url, client->setup->url, arena);
    return url_redact(text, asked, url_shown(asked, showing, arena), arena);
}

/* The start of a server's text on one line, after a colon; or nothing. */
static const char *quote_answer(const HttpClient *client, const Easy *easy, Str answer, Arena *arena)
{
    const char *text = arena_copy(arena, str_head(answer, CLIENT_MAX_ANSWER)).p;
    GString *words = arena_string(arena);
    for (Str rest = str_head(str_of(without_secrets(client, easy, text, arena)), MAX_WORDS); rest.n > 0;) {
        Str line = str_trim(str_cut(&rest, '\n'));
        if (line.n > 0)
            string_append_visible(g_string_append(words, words->len > 0 ? " " : ": "), line);
    }
    return words->str;
}

bool client_fail(const HttpClient *client, const Easy *easy, Str answer, ErrorCode code, GError **error)
{
    long status = 0;
    curl_easy_getinfo(easy->curl, CURLINFO_RESPONSE_CODE, &status);
    g_autoptr(Arena) arena = arena_new();
    const char *words = quote_answer(client, easy, answer, arena);
    if (code == ERROR_REFUSED)
        return fail(error, code, "The server refused it with HTTP %ld%s", status, words);
    return fail(error, code, "the %s %s HTTP %ld%s; %s", status == 407 ? "proxy" : "server",
                status == 401 || status == 403 ? "refused the sign-in with" : "answered", status, words,
                next_step(client, status));
}

/* libcurl has no code for it, and passes on the name of the TLS alert. */
static bool server_refused_certificate(const Easy *easy)
{
    return strstr(easy->message, " alert ") &&
           (strstr(easy->message, "certificate") || strstr(easy->message, "unknown ca"));
}

bool client_fail_transfer(const Easy *easy, CURLcode result, ErrorCode code, GError **error)
{
    long tunnel_status = 0;
    curl_easy_getinfo(easy->curl, CURLINFO_HTTP_CONNECTCODE, &tunnel_status);
    if (tunnel_status == 407)
        return fail(error, ERROR_AWAY, "the proxy answered HTTP 407; " CHECK_PROXY);
    if (server_refused_certificate(easy))
        return fail(error, ERROR_AWAY,
                    "the server refused the sign-in, for want of a client certificate that it trusts; "
                    "give one as `cert_file` and `key_file`");
    return easy_fail(easy, result, code, error);
}
