#include "auth/user.h"

#include "auth/partner.h"
#include "auth/token.h"
#include "base/clock.h"
#include "engine/trace/audit.h"

#include <sodium.h>

#define SESSION_PREFIX "cds_"

enum { MIN_PASSWORD = 8, MAX_PASSWORD = 1024, SESSIONS_A_USER = 50 };

typedef struct {
    const Config *config;
    const UserChange *change;
    const char *who;
    char hash[crypto_pwhash_STRBYTES];
} Edit;

static bool hash_password(const char *password, char hash[static crypto_pwhash_STRBYTES], GError **error)
{
    return crypto_pwhash_str(hash, password, strlen(password), crypto_pwhash_OPSLIMIT_INTERACTIVE,
                             crypto_pwhash_MEMLIMIT_INTERACTIVE) == 0 ||
           fail(error, ERROR_PASSING, "there is not enough memory to hash a password");
}

static void change_rights(Tx *tx, const Edit *edit, Caller *user)
{
    const UserChange *change = edit->change;
    const char *former_partner = user->partner;
    if (change->role)
        user->role = *change->role;
    else if (change->partner && *change->partner)
        user->role = AS_PARTNER;
    if (change->flows)
        user->flows = *change->flows;
    if (change->partner)
        user->partner = *change->partner ? change->partner : NULL;
    else if (user->role != AS_PARTNER)
        user->partner = NULL;

    /* For any other role, to name no flows is to have them all. */
    if (user->follows_config && user->role != AS_PARTNER && !change->flows)
        tx_fail(tx, ERROR_REQUEST, "%s has had only its partner's flows; say which it is to have now",
                user->name);
    caller_check(tx, edit->config, user);
    if (user->partner && g_strcmp0(user->partner, former_partner) != 0)
        partner_check_case(tx, edit->config, user->partner);
    db_exec(tx, "UPDATE users SET role = :role, flows = :flows, partner = :partner WHERE name = :name",
            PARAM(role, user_role_names[user->role]), PARAM(flows, caller_flows_text(user, tx_arena(tx))),
            user->partner, user->name);
}

static void add(Tx *tx, void *arg)
{
    const Edit *edit = arg;
    Caller user = {edit->change->name};
    caller_check_case(tx, user.name);
    if (!db_number(tx,
                   "INSERT INTO users (name, hash, role, created) VALUES (:name, :hash, '', :now) "
                   "ON CONFLICT DO NOTHING RETURNING created",
                   user.name, edit->hash, PARAM(now, clock_now())))
        tx_fail(tx, ERROR_REQUEST, "there is a user named %s already", user.name);
    change_rights(tx, edit, &user);
    audit_add(tx, edit->who, "", "added the user %s, %s", user.name, caller_rights_text(&user, tx_arena(tx)));
}

static void alter(Tx *tx, void *arg)
{
    const Edit *edit = arg;
    const UserChange *change = edit->change;
    const char *name = change->name;
    Caller user;
    Rows rows = db_query(tx, "SELECT " CALLER_COLUMNS " FROM users WHERE name = :name", name);
    if (!caller_read(&rows, tx_arena(tx), &user)) {
        tx_fail(tx, ERROR_NOT_FOUND, "there is no user named %s; see `crossdock user list`", name);
        return;
    }
    if (change->role || change->flows || change->partner) {
        change_rights(tx, edit, &user);
        audit_add(tx, edit->who, "", "made %s %s", name, caller_rights_text(&user, tx_arena(tx)));
    }
    if (change->password) {
        db_exec(tx, "UPDATE users SET hash = :hash WHERE name = :name", edit->hash, name);
        audit_add(tx, edit->who, "", "set the password of %s", name);
    }
    if (change->disabled) {
        db_exec(tx, "UPDATE users SET disabled = :disabled WHERE name = :name",
                PARAM(disabled, *change->disabled), name);
        audit_add(tx, edit->who, "", "%s %s", *change->disabled ? "disabled" : "enabled", name);
    }
    if (change->password || (change->disabled && *change->disabled))
        db_exec(tx, "DELETE FROM sessions WHERE name = :name", name);
}

static bool save(Hub *hub, WriteFn *write, const UserChange *change, const char *who, GError **error)
{
    Edit edit = {hub->config, change, who};
    const char *password = change->password;
    if (password && (!g_utf8_validate(password, -1, NULL) || g_utf8_strlen(password, -1) < MIN_PASSWORD ||
                     strlen(password) > MAX_PASSWORD))
        return fail(error, ERROR_REQUEST, "a password must be UTF-8 text of %d to %d characters",
                    MIN_PASSWORD, MAX_PASSWORD);
    return (!password || hash_password(password, edit.hash, error)) && hub_write(hub, write, &edit, error);
}

bool user_add(Hub *hub, const UserChange *user, const char *who, GError **error)
{
    if ((!user->role && str_of(user->partner).n == 0) || !user->password)
        return fail(error, ERROR_REQUEST, "a new user needs a password, and a role or a partner");
    return save(hub, add, user, who, error);
}

bool user_change(Hub *hub, const UserChange *change, const char *who, GError **error)
{
    return save(hub, alter, change, who, error);
}

json_t *user_list(Tx *tx, const Config *config, const Page *page)
{
    Rows rows = db_query(tx,
                         "SELECT " CALLER_COLUMNS
                         ", created, disabled FROM users WHERE name > :after ORDER BY name LIMIT :n",
                         page->after, PARAM(n, page_rows(page)));
    return callers_page(rows, config, page, tx_arena(tx));
}

json_t *user_list_for(Tx *tx, UserRole role, const char *flow, const Page *page)
{
    /* The other flows that they may use are no business of whoever asks for this one. */
    Rows rows = db_query(
        tx,
        "SELECT name, role, CAST(:flow AS TEXT), partner, created, disabled FROM users WHERE role = :role "
        "AND (flows IS NULL OR REPLACE(',' || flows || ',', ',' || :flow || ',', '') <> "
        "',' || flows || ',') AND name > :after ORDER BY name LIMIT :n",
        flow, PARAM(role, user_role_names[role]), page->after, PARAM(n, page_rows(page)));
    return callers_page(rows, NULL, page, tx_arena(tx));
}

Account account_read(Tx *tx, const char *name)
{
    Account account = {0};
    Rows user = db_query(tx, "SELECT " CALLER_COLUMNS " FROM users WHERE name = :name", name);
    Rows hash = db_query(tx, "SELECT hash FROM users WHERE name = :name AND disabled = 0", name);
    if (caller_read(&user, tx_arena(tx), &account.caller))
        rows_next(&hash, &account.hash);
    account.caller.is_user = true;
    return account;
}

bool account_has_password(const Account *account, const char *password)
{
    if (account->hash)
        return crypto_pwhash_str_verify(account->hash, password, strlen(password)) == 0;
    char wasted[crypto_pwhash_STRBYTES];
    hash_password(password, wasted, NULL);
    return false;
}

typedef struct {
    const Account *account;
    Str secret;
    int64_t life;
} Session;

static void begin(Tx *tx, void *arg)
{
    const Session *session = arg;
    const char *name = session->account->caller.name;
    int64_t now = clock_now();
    if (g_strcmp0(account_read(tx, name).hash, session->account->hash) != 0)
        tx_fail(tx, ERROR_REQUEST, "the account has just been changed; sign in again");
    db_exec(tx,
            "DELETE FROM sessions WHERE name = :name AND digest NOT IN (SELECT digest FROM sessions "
            "WHERE name = :name AND expires > :now ORDER BY expires DESC LIMIT :n)",
            name, now, PARAM(n, SESSIONS_A_USER - 1));
    db_exec(tx,
            "INSERT INTO sessions (digest, name, started, expires) VALUES (:digest, :name, :now, :expires)",
            PARAM(digest, secret_digest(session->secret, tx_arena(tx))), name, now,
            PARAM(expires, now + session->life));
}

const char *user_sign_in(Hub *hub, const Account *account, int64_t life, Arena *arena, GError **error)
{
    Session session = {account, str_of(secret_new(SESSION_PREFIX, arena)), life};
    return hub_write(hub, begin, &session, error) ? session.secret.p : NULL;
}

static void end(Tx *tx, void *secret)
{
    db_exec(tx, "DELETE FROM sessions WHERE digest = :digest",
            PARAM(digest, secret_digest(*(Str *)secret, tx_arena(tx))));
}

bool user_sign_out(Hub *hub, Str secret, GError **error)
{
    return hub_write(hub, end, &secret, error);
}

bool secret_identify(Tx *tx, Str secret, Caller *caller)
{
    if (!str_starts(secret, STR(SESSION_PREFIX)))
        return token_identify(tx, secret, caller);
    Rows rows =
        db_query(tx,
                 "SELECT u.name, u.role, u.flows, u.partner FROM sessions s JOIN users u ON u.name = s.name "
                 "WHERE s.digest = :digest AND s.expires > :now",
                 PARAM(digest, secret_digest(secret, tx_arena(tx))), PARAM(now, clock_now()));
    bool known = caller_read(&rows, tx_arena(tx), caller);
    caller->is_user = true;
    return known;
}
