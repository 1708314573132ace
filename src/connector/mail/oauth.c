#include "connector/mail/oauth.h"

#include "connector/easy.h"
#include "connector/mail/address.h"

#include <jansson.h>

enum { MAX_ANSWER = 256 * 1024 };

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

static bool post(const MailAccess *server, const char *form, GString *answer, long *status, GError **error)
{
    Easy easy;
    easy_init(&easy, &server->access);
    easy_begin(&easy, NULL);
    curl_easy_setopt(easy.curl, CURLOPT_USERNAME, NULL);
    curl_easy_setopt(easy.curl, CURLOPT_URL, server->client->token_url);
    curl_easy_setopt(easy.curl, CURLOPT_POSTFIELDS, form);
    curl_easy_setopt(easy.curl, CURLOPT_WRITEFUNCTION, take_answer);
    curl_easy_setopt(easy.curl, CURLOPT_WRITEDATA, answer);
    CURLcode result = curl_easy_perform(easy.curl);
    curl_easy_getinfo(easy.curl, CURLINFO_RESPONSE_CODE, status);
    if (result != CURLE_OK) {
        easy_fail(&easy, result, ERROR_AWAY, error);
        g_prefix_error(error, "cannot get a token from %s: ", server->client->token_url);
    }
    easy_clear(&easy);
    return result == CURLE_OK;
}

bool oauth_get_token(const MailAccess *server, Arena *arena, const char **token, GError **error)
{
    const OAuth *client = server->client;
    const char *secret;
    if (!access_read_secret(client->secret_file, arena, &secret, error))
        return false;
    GString *form = g_string_append(arena_string(arena), "grant_type=client_credentials");
    add_field(form, "&client_id", client->client_id);
    add_field(form, "&client_secret", secret);
    add_field(form, "&scope", client->scope);

    GString *answer = arena_string(arena);
    long status;
    if (!post(server, form->str, answer, &status, error))
        return false;
    json_auto_t *json = json_loadb(answer->str, answer->len, 0, NULL);
    *token = arena_strdup(arena, json_string_value(json_object_get(json, "access_token")));
    if (status == 200 && *token)
        return true;

    const char *words = json_string_value(json_object_get(json, "error_description"));
    words = words ? words : json_string_value(json_object_get(json, "error"));
    return fail(error, ERROR_AWAY,
                "%s gave no token for the sign-in, but HTTP %ld%s%s; check the settings under `oauth`",
                client->token_url, status, words ? ": " : "", header_text(words, arena));
}
