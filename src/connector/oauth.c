#include "connector/oauth.h"

#include "base/clock.h"
#include "base/secret.h"
#include "connector/easy.h"

#include <jansson.h>

enum {
    MAX_ANSWER = 256 * 1024,
    MAX_WORDS = 400,
    LONGEST_LIFE_SECONDS = 24 * 3600,
    RENEWAL_MARGIN = 30 * SECOND
};

static const Field oauth_fields[] = {
    FIELD(OAuth, token_url, FIELD_TEXT, .required = true, .help = "Where tokens are given out"),
    FIELD(OAuth, client_id, FIELD_TEXT, .required = true, .help = "The id that the hub is registered under"),
    FIELD(OAuth, secret_file, FIELD_PATH, .required = true, .help = "A file that holds the client's secret"),
    FIELD(OAuth, scope, FIELD_TEXT, .help = "What to ask for"),
    {0},
};

const OAuth *oauth_read(const Node *map, Arena *arena, GError **error)
{
    const OAuth *client = shape_read(&(const Shape){sizeof(OAuth), oauth_fields}, map, arena, error);
    if (!client || g_str_has_prefix(client->token_url, "https://"))
        return client;
    node_fail(node_get(map, "token_url"), error,
              "token_url must start with https://, since the secret is sent there");
    return NULL;
}

static size_t take_answer(const char *bytes, size_t size, size_t count, void *user)
{
    GString *answer = g_string_append_len(user, bytes, (gssize)(size * count));
    return answer->len <= MAX_ANSWER ? size * count : 0;
}

static void add_field(GString *form, const char *name, const char *value)
{
    if (value)
        g_string_append_uri_escaped(g_string_append_c(g_string_append(form, name), '='), value, NULL, FALSE);
}

static bool post(const char *url, const Access *access, const ConnectorSetup *setup, const char *form,
                 GString *answer, long *status, GError **error)
{
    Easy easy;
    easy_init(&easy, access, setup);
    easy_begin(&easy, NULL);
    curl_easy_setopt(easy.curl, CURLOPT_USERNAME, NULL);
    curl_easy_setopt(easy.curl, CURLOPT_URL, url);
    curl_easy_setopt(easy.curl, CURLOPT_POSTFIELDS, form);
    curl_easy_setopt(easy.curl, CURLOPT_WRITEFUNCTION, take_answer);
    curl_easy_setopt(easy.curl, CURLOPT_WRITEDATA, answer);
    CURLcode result = curl_easy_perform(easy.curl);
    curl_easy_getinfo(easy.curl, CURLINFO_RESPONSE_CODE, status);
    if (result != CURLE_OK)
        easy_fail(&easy, result, ERROR_AWAY, error);
    easy_clear(&easy);
    return result == CURLE_OK;
}

/* Some servers write the number as a string. */
static int64_t lifetime_in(const json_t *answer)
{
    const json_t *value = json_object_get(answer, "expires_in");
    double seconds =
        json_is_string(value) ? g_ascii_strtod(json_string_value(value), NULL) : json_number_value(value);
    return seconds > 0 ? (int64_t)(MIN(seconds, LONGEST_LIFE_SECONDS) * SECOND) : 0;
}

/* It goes into a header or a command, so it must be one word. */
static bool is_token(const char *text)
{
    for (const char *p = text; p && *p; p++)
        if (!g_ascii_isgraph(*p))
            return false;
    return text && *text;
}

/* A token is given up a little early, so that it does not expire on the way. */
static int64_t renewal_time(int64_t asked_at, int64_t lifetime)
{
    return lifetime > 0 ? asked_at + lifetime - MIN(lifetime / 10, RENEWAL_MARGIN) : NEVER;
}

void oauth_grant_drop(OAuthGrant *grant)
{
    g_clear_pointer(&grant->token, g_free);
}

bool oauth_grant_refresh(OAuthGrant *grant, const OAuth *client, const Access *access,
                         const ConnectorSetup *setup, GError **error)
{
    int64_t now = clock_steady();
    if (grant->token && now < grant->renew_at)
        return true;
    oauth_grant_drop(grant);

    g_autoptr(Arena) arena = arena_new();
    const char *secret;
    if (!secret_read(client->secret_file, arena, &secret, error))
        return false;
    GString *form = g_string_append(arena_string(arena), "grant_type=client_credentials");
    add_field(form, "&client_id", client->client_id);
    add_field(form, "&client_secret", secret);
    add_field(form, "&scope", client->scope);

    GString *answer = arena_string(arena);
    long status;
    Str shown_url = {client->token_url, strcspn(client->token_url, "?")};
    if (!post(client->token_url, access, setup, form->str, answer, &status, error)) {
        g_prefix_error(error, "cannot get a token from %.*s: ", STR_ARG(shown_url));
        return false;
    }
    json_auto_t *json = json_loadb(answer->str, answer->len, 0, NULL);
    const char *token = json_string_value(json_object_get(json, "access_token"));
    if (status == 200 && is_token(token)) {
        grant->token = g_strdup(token);
        grant->renew_at = renewal_time(now, lifetime_in(json));
        grant->number++;
        return true;
    }

    const char *words = json_string_value(json_object_get(json, "error_description"));
    words = words ? words : json_string_value(json_object_get(json, "error"));
    GString *quoted = g_string_assign(arena_string(arena), words ? words : "");
    g_string_replace(quoted, secret, "***", 0);
    g_autofree char *line = g_strdelimit(g_strndup(quoted->str, MAX_WORDS), "\r\n", ' ');
    return fail(error, ERROR_AWAY,
                "%.*s gave no token for the sign-in, but HTTP %ld%s%s; check the settings under `oauth`",
                STR_ARG(shown_url), status, words ? ": " : "", arena_visible(arena, str_of(line)));
}
