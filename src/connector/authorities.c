#include "connector/authorities.h"

#include <curl/curl.h>
#include <glib.h>
#include <pthread.h>

static bool folder_has_all;

/* Adds each certificate of a PEM file to a set. */
static void add_certificates(GHashTable *set, const char *path)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return;
    const char *start = strstr(text, "-----BEGIN");
    for (const char *end; start && (end = strstr(start, "-----END")); start = strstr(end, "-----BEGIN"))
        g_hash_table_add(set, g_strndup(start, (size_t)(end - start)));
}

static void compare_folder_with_bundle(void)
{
    const curl_version_info_data *curl = curl_version_info(CURLVERSION_NOW);
    g_autoptr(GDir) folder = curl->cainfo && curl->capath ? g_dir_open(curl->capath, 0, NULL) : NULL;
    if (!folder)
        return;

    /* A certificate is found only under its hash, as in 5ad8a5d6.0. */
    g_autoptr(GHashTable) found = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const char *name; (name = g_dir_read_name(folder));) {
        g_autofree char *path = g_build_filename(curl->capath, name, NULL);
        if (g_pattern_match_simple("????????.?", name))
            add_certificates(found, path);
    }
    guint n_in_folder = g_hash_table_size(found);
    add_certificates(found, curl->cainfo);
    folder_has_all = n_in_folder > 0 && g_hash_table_size(found) == n_in_folder;
}

bool authorities_are_in_folder(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, compare_folder_with_bundle);
    return folder_has_all;
}
