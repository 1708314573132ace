#include "connector/sftp/session.h"

#include "base/clock.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <unistd.h>

static const SftpOptions *options_of(const Sftp *self)
{
    return self->remote.setup->options;
}

/* libssh's SFTP calls wait for an answer for ever, whatever its own time-out, but they end with the socket.
 */
static int on_tick(socket_t timer, int events G_GNUC_UNUSED, void *user)
{
    Sftp *self = user;
    uint64_t n_ticks;
    if (read(timer, &n_ticks, sizeof n_ticks) <= 0)
        return SSH_OK;
    if (clock_steady() - self->asked_at >= self->remote.options->access.timeout ||
        access_yields_to_stop(remote_stoppable(&self->remote), self->asked_at)) {
        self->timed_out = true;
        shutdown(ssh_get_fd(self->ssh), SHUT_RDWR);
    }
    return SSH_OK;
}

sftp_session session_begin(Sftp *self)
{
    self->asked_at = clock_steady();
    if (self->sftp)
        self->sftp->errnum = SSH_FX_OK;
    return self->sftp;
}

void session_close(Sftp *self)
{
    if (self->event) {
        ssh_event_remove_fd(self->event, self->timer);
        ssh_event_remove_session(self->event, self->ssh);
        ssh_event_free(g_steal_pointer(&self->event));
        close(self->timer);
    }
    if (self->ssh)
        ssh_set_blocking(self->ssh, 0);
    sftp_free(g_steal_pointer(&self->sftp));
    if (self->ssh)
        ssh_disconnect(self->ssh);
    ssh_free(g_steal_pointer(&self->ssh));
}

static bool connection_failed(Sftp *self, const char *what, const char *next_step, GError **error)
{
    self->broken = true;
    if (self->timed_out)
        return fail(
            error, ERROR_AWAY,
            "no answer came within the timeout; check the server and any firewall on the way, or raise "
            "`timeout`");
    g_autoptr(GString) words = g_string_new(NULL);
    string_append_visible(words, str_trim(str_of(ssh_get_error(self->ssh))));

    /* libssh has no code for a lack of common algorithms. Its words end with a long list of our own. */
    if (strstr(words->str, "no match for method") || strstr(words->str, "PUBLICKEY_ACCEPTED_TYPES")) {
        const char *ours = strstr(words->str, ", client [");
        g_string_truncate(words, ours ? (size_t)(ours - words->str) : words->len);
        next_step = options_of(self)->old_algorithms
                        ? "ask the server's owner to offer newer algorithms"
                        : "ask the server's owner to offer newer algorithms, or set `old_algorithms: true`";
    }
    return fail(error, ERROR_AWAY, "%s (%s); %s", what, words->str, next_step);
}

bool session_fail(Sftp *self, const char *what, const char *path, GError **error)
{
    int status = sftp_get_error(self->sftp);
    if (self->timed_out || status == SSH_FX_OK || ssh_get_error_code(self->ssh) == SSH_FATAL ||
        !ssh_is_connected(self->ssh) || ssh_channel_is_eof(self->sftp->channel))
        return connection_failed(self, "the connection was lost", "check the server's log and the network",
                                 error);
    /* OpenSSH's answer to a name that its file system cannot hold. */
    return remote_refusal(error, status == SSH_FX_BAD_MESSAGE ? ERROR_REFUSED : ERROR_PASSING, what, path,
                          str_of(ssh_get_error(self->ssh)));
}

/* libssh 0.10 cannot add to its defaults, so each list repeats them. The old ones come last, and are chosen
 * only where the server has nothing better. */
static void allow_old_algorithms(ssh_session ssh)
{
    static const char exchanges[] =
        "curve25519-sha256,curve25519-sha256@libssh.org,ecdh-sha2-nistp256,ecdh-sha2-nistp384,"
        "ecdh-sha2-nistp521,diffie-hellman-group18-sha512,diffie-hellman-group16-sha512,"
        "diffie-hellman-group-exchange-sha256,diffie-hellman-group14-sha256,diffie-hellman-group14-sha1";
    static const char keys[] = "ssh-ed25519,ecdsa-sha2-nistp521,ecdsa-sha2-nistp384,ecdsa-sha2-nistp256,"
                               "rsa-sha2-512,rsa-sha2-256,ssh-rsa";
    static const char ciphers[] =
        "chacha20-poly1305@openssh.com,aes256-gcm@openssh.com,aes128-gcm@openssh.com,"
        "aes256-ctr,aes192-ctr,aes128-ctr,aes256-cbc,aes192-cbc,aes128-cbc,3des-cbc";
    static const char macs[] = "hmac-sha2-256-etm@openssh.com,hmac-sha2-512-etm@openssh.com,hmac-sha2-256,"
                               "hmac-sha2-512,hmac-sha1-etm@openssh.com,hmac-sha1";
    ssh_options_set(ssh, SSH_OPTIONS_KEY_EXCHANGE, exchanges);
    ssh_options_set(ssh, SSH_OPTIONS_HOSTKEYS, keys);
    ssh_options_set(ssh, SSH_OPTIONS_PUBLICKEY_ACCEPTED_TYPES, keys);
    ssh_options_set(ssh, SSH_OPTIONS_CIPHERS_C_S, ciphers);
    ssh_options_set(ssh, SSH_OPTIONS_CIPHERS_S_C, ciphers);
    ssh_options_set(ssh, SSH_OPTIONS_HMAC_C_S, macs);
    ssh_options_set(ssh, SSH_OPTIONS_HMAC_S_C, macs);
}

static bool start_timer(Sftp *self, GError **error)
{
    self->timer = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC);
    if (self->timer < 0)
        return fail_errno(error, ERROR_AWAY, "cannot make a timer");
    struct timespec tick = {.tv_nsec = MIN(self->remote.options->access.timeout, ACCESS_STOP_LOOK) * 1000};
    timerfd_settime(self->timer, 0, &(struct itimerspec){.it_interval = tick, .it_value = tick}, NULL);
    self->event = ssh_event_new();
    ssh_event_add_session(self->event, self->ssh);
    ssh_event_add_fd(self->event, self->timer, POLLIN, on_tick, self);
    return true;
}

/* The timer can be added only to a session that has begun to connect, so the first call must not wait. */
static bool connect_with_timer(Sftp *self, GError **error)
{
    ssh_set_blocking(self->ssh, 0);
    int result = ssh_connect(self->ssh);
    ssh_set_blocking(self->ssh, 1);
    if (result != SSH_ERROR && !start_timer(self, error))
        return false;
    if (result == SSH_AGAIN)
        result = ssh_connect(self->ssh);
    return result == SSH_OK ||
           connection_failed(self, "cannot connect",
                             "check that the server is running, and the url's host and port", error);
}

static bool dial(Sftp *self, GError **error)
{
    const SftpOptions *options = options_of(self);
    const Access *access = &options->remote.access;
    GUri *uri = self->remote.uri;
    self->ssh = ssh_new();
    ssh_options_set(self->ssh, SSH_OPTIONS_PROCESS_CONFIG, &(bool){false});
    ssh_options_set(self->ssh, SSH_OPTIONS_HOST, g_uri_get_host(uri));
    ssh_options_set(self->ssh, SSH_OPTIONS_PORT, &(int){g_uri_get_port(uri) > 0 ? g_uri_get_port(uri) : 22});
    ssh_options_set(self->ssh, SSH_OPTIONS_USER, access->user);
    ssh_options_set(self->ssh, SSH_OPTIONS_NODELAY, &(int){1});
    ssh_options_set(self->ssh, SSH_OPTIONS_TIMEOUT, &(long){access->timeout / SECOND});
    ssh_options_set(self->ssh, SSH_OPTIONS_TIMEOUT_USEC, &(long){access->timeout % SECOND});
    if (options->old_algorithms)
        allow_old_algorithms(self->ssh);
    if (options->known_hosts) {
        g_autoptr(GString) path = g_string_new(options->known_hosts);
        g_string_replace(path, "%", "%%", 0);
        ssh_options_set(self->ssh, SSH_OPTIONS_KNOWNHOSTS, path->str);
        ssh_options_set(self->ssh, SSH_OPTIONS_GLOBAL_KNOWNHOSTS, path->str);
    }
    session_begin(self);
    return connect_with_timer(self, error);
}

static const char *fingerprint(Sftp *self, Arena *arena)
{
    ssh_key key = NULL;
    unsigned char *hash = NULL;
    size_t size = 0;
    ssh_get_server_publickey(self->ssh, &key);
    ssh_get_publickey_hash(arena_own(arena, key, (GDestroyNotify)ssh_key_free), SSH_PUBLICKEY_HASH_SHA256,
                           &hash, &size);
    return arena_own(
        arena, ssh_get_fingerprint_hash(SSH_PUBLICKEY_HASH_SHA256, arena_own(arena, hash, free), size), free);
}

static bool check_host(Sftp *self, Arena *arena, GError **error)
{
    const char *file = options_of(self)->known_hosts ? options_of(self)->known_hosts : "~/.ssh/known_hosts";
    switch (ssh_session_is_known_server(self->ssh)) {
    case SSH_KNOWN_HOSTS_OK:
        return true;
    case SSH_KNOWN_HOSTS_ERROR:
        return connection_failed(self, "cannot check the host key", "check the file `known_hosts`", error);
    case SSH_KNOWN_HOSTS_CHANGED:
    case SSH_KNOWN_HOSTS_OTHER:
        return fail(
            error, ERROR_AWAY,
            "the host key, %s, is not the one in %s; ask the server's owner whether it has changed, and "
            "only then replace it",
            fingerprint(self, arena), file);
    default:
        return fail(error, ERROR_AWAY,
                    "the host key, %s, is not in %s; ask the server's owner whether it is right, and add the "
                    "line that ssh-keyscan prints",
                    fingerprint(self, arena), file);
    }
}

/* Many servers take a password only as the answer to a question. */
static int answer_with_password(ssh_session ssh, const char *password)
{
    enum { MAX_ROUNDS = 3 };
    int result = ssh_userauth_kbdint(ssh, NULL, NULL);
    for (int round = 0; result == SSH_AUTH_INFO && round < MAX_ROUNDS; round++) {
        for (int i = 0; i < ssh_userauth_kbdint_getnprompts(ssh); i++)
            ssh_userauth_kbdint_setanswer(ssh, (unsigned)i, password);
        result = ssh_userauth_kbdint(ssh, NULL, NULL);
    }
    return result;
}

/* A server may announce the newer signatures for RSA keys, and still accept only the old one. */
static int show_key(Sftp *self, ssh_key key)
{
    int result = ssh_userauth_publickey(self->ssh, NULL, key);
    if (result != SSH_AUTH_DENIED || ssh_key_type(key) != SSH_KEYTYPE_RSA ||
        !options_of(self)->old_algorithms)
        return result;
    ssh_options_set(self->ssh, SSH_OPTIONS_PUBLICKEY_ACCEPTED_TYPES, "ssh-rsa");
    return ssh_userauth_publickey(self->ssh, NULL, key);
}

static const char *sign_in_advice(const SftpOptions *options, ssh_key key)
{
    if (!key)
        return "check `user` and the password";
    if (ssh_key_type(key) == SSH_KEYTYPE_RSA && !options->old_algorithms)
        return "check `user`, and that the server has the public half of `key_file`. If it takes only "
               "ssh-rsa, "
               "set `old_algorithms: true`";
    return "check `user`, and that the server has the public half of `key_file`";
}

static bool sign_in(Sftp *self, Arena *arena, GError **error)
{
    const SftpOptions *options = options_of(self);
    const char *password;
    ssh_key key = NULL;
    session_begin(self);
    if (!access_password(&options->remote.access, arena, &password, error))
        return false;
    /* With no passphrase at all, OpenSSL would ask for one at the terminal. */
    if (options->key_file &&
        ssh_pki_import_privkey_file(options->key_file, password ? password : "", NULL, NULL, &key) != SSH_OK)
        return fail(
            error, ERROR_AWAY,
            "cannot read a private key from %s; check the file, and give its passphrase as the password",
            options->key_file);

    int result = key ? show_key(self, key) : ssh_userauth_none(self->ssh, NULL);
    const char *advice = sign_in_advice(options, key);
    ssh_key_free(key);
    /* A passphrase is not for the server's eyes, so a key that is denied is the end of it. */
    if (password && result == (options->key_file ? SSH_AUTH_PARTIAL : SSH_AUTH_DENIED))
        result = ssh_userauth_list(self->ssh, NULL) & SSH_AUTH_METHOD_PASSWORD
                     ? ssh_userauth_password(self->ssh, NULL, password)
                     : answer_with_password(self->ssh, password);
    return result == SSH_AUTH_SUCCESS ||
           connection_failed(self, "the server refused the sign-in", advice, error);
}

static bool start_sftp(Sftp *self, GError **error)
{
    session_begin(self);
    self->sftp = sftp_new(self->ssh);
    return (self->sftp && sftp_init(self->sftp) == SSH_OK) ||
           connection_failed(self, "cannot start SFTP", "ask the server's owner to allow it", error);
}

/* It reads what has come meanwhile, such as the news that the server has hung up. */
static bool still_stands(Sftp *self)
{
    return self->sftp && !self->broken && ssh_channel_poll(session_begin(self)->channel, 0) == 0 &&
           ssh_is_connected(self->ssh);
}

bool session_connect(Remote *remote, GError **error)
{
    Sftp *self = (Sftp *)remote;
    if (still_stands(self))
        return true;
    session_close(self);
    self->broken = self->timed_out = false;
    g_autoptr(Arena) arena = arena_new();
    if (dial(self, error) && check_host(self, arena, error) && sign_in(self, arena, error) &&
        start_sftp(self, error))
        return true;
    session_close(self);
    return false;
}
