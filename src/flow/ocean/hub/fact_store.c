#include "flow/ocean/hub/fact_store.h"

#include "base/clock.h"
#include "base/parallel.h"
#include "engine/flow.h"
#include "format/table/table.h"

#include <inttypes.h>

#define FACT_RANK "COALESCE(origin_rank, arrival)"

OceanProgress progress_fetch(Work *work)
{
    OceanProgress self = {0};
    Rows rows =
        db_query(work->tx,
                 "SELECT version, message, reviewed, as_of, seal, run, written, upgraded FROM ocean_flows "
                 "WHERE flow = :flow",
                 work->flow);
    rows_next(&rows, &self.version, &self.message, &self.reviewed, &self.as_of, &self.seal, &self.run,
              &self.written, &self.upgraded);
    return self;
}

void progress_save(Work *work, const OceanProgress *self)
{
    db_exec(work->tx,
            "INSERT INTO ocean_flows VALUES (:flow, :version, :message, :reviewed, :as_of, :seal, :run, "
            ":written, :upgraded) "
            "ON CONFLICT (flow) DO UPDATE SET version = :version, message = :message, reviewed = :reviewed, "
            "as_of = :as_of, seal = :seal, run = :run, written = :written, upgraded = :upgraded",
            work->flow, self->version, self->message, self->reviewed, self->as_of, self->seal, self->run,
            self->written, self->upgraded);
}

/* So a block that comes again takes no more room. After a seal it is another, since its moves may be too old.
 * So is one from another sender or with other rights, and each that an operator gives. */
static const char *block_key(Work *work, const OceanProgress *progress, const FactRows *packed)
{
    g_autofree char *digest =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)packed->rows.p, packed->rows.n);
    const char *key = arena_printf(work->arena, "%s %s", sequence_text(progress->seal, work->arena), digest);
    if (!packed->owner)
        return key;
    int64_t mark = packed->rights == RIGHTS_GIVEN ? progress->version : packed->rights;
    return arena_printf(work->arena, "%s %" PRId64 " %s", key, mark, packed->owner);
}

/* The fact that a key has. */
typedef struct {
    int64_t rank, message, seal;
    const char *owner;
    Str values; /* Its row, without the line. */
} CurrentFact;

static Str values_in(Str row)
{
    str_cut(&row, '\t');
    return row;
}

/* By key, for the packs of one kind. */
static GHashTable *fetch_present(Work *work, const FactRows *packs, size_t n)
{
    GHashTable *present = arena_table(work->arena);
    Strs keys = {0};
    for (size_t i = 0; i < n && packs->key; i++)
        list_add(work->arena, &keys, str_of(packs[i].key));
    if (keys.n == 0)
        return present;
    Rows rows = db_query(work->tx,
                         "SELECT key, " FACT_RANK ", message, seal, owner, body FROM ocean_facts "
                         "WHERE flow = :flow AND kind = :kind AND key IN :keys",
                         work->flow, (int)packs->kind, db_texts(&keys));
    CurrentFact *all = arena_make(work->arena, CurrentFact, rows.n);
    for (CurrentFact *one = all; one < all + rows.n; one++) {
        const char *key = NULL;
        rows_next(&rows, &key, &one->rank, &one->message, &one->seal, &one->owner, &one->values);
        one->values = values_in(one->values);
        g_hash_table_insert(present, (void *)key, one);
    }
    return present;
}

static void write_fact(Work *work, OceanProgress *progress, const Message *message, const FactRows *packed,
                       const CurrentFact *fact)
{
    progress->version = db_next_id(work->tx);
    db_exec(work->tx,
            "INSERT INTO ocean_facts VALUES (:flow, :kind, :key, :arrival, :message, :line, :serial, :now, "
            ":seal, :newest, :file, :body, :rank, :owner, :rights, :serial) "
            "ON CONFLICT (flow, kind, key) DO UPDATE SET "
            "arrival = :arrival, message = :message, line = :line, serial = :serial, stored = :now, "
            "seal = :seal, file = :file, body = :body, origin_rank = :rank "
            "WHERE (COALESCE(ocean_facts.origin_rank, ocean_facts.arrival), ocean_facts.message) <= "
            "(:rank, :message)",
            work->flow, (int)packed->kind,
            PARAM(key, packed->key ? packed->key : block_key(work, progress, packed)), message->arrival,
            PARAM(message, message->id), packed->line, PARAM(serial, progress->version), work->now,
            fact->seal, PARAM(newest, packed->newest ? packed->newest : work->now / SECOND),
            PARAM(file, g_strdelimit((char *)arena_strdup(work->arena, message->file), "\t\r\n", ' ')),
            PARAM(body, db_blob(packed->rows)), message->origin.rank, fact->owner,
            PARAM(rights, (int)(packed->owner ? packed->rights : RIGHTS_ALL)));
}

/* What was sealed can be told only from the rows that stood then, so those stay, under other keys. */
static void keep_former(Work *work, const FactRows *packed)
{
    FactKind kind = packed->kind;
    if (kind == FACT_DELTA || kind == FACT_SITE || kind == FACT_ALIAS || kind == FACT_PIN)
        db_exec(work->tx,
                "UPDATE ocean_facts SET key = :former WHERE flow = :flow AND kind = :kind AND key = :key",
                PARAM(former, arena_printf(work->arena, "%sbefore %s", packed->key,
                                           sequence_text(db_next_id(work->tx), work->arena))),
                work->flow, (int)kind, packed->key);
}

/* Returns false if a later fact says something else, and stays. */
static bool add_fact(Work *work, OceanProgress *progress, const Message *message, const FactRows *packed,
                     GHashTable *present)
{
    const char *owner = packed->owner ? packed->owner : OWNER_US;
    if (!packed->key) {
        write_fact(work, progress, message, packed, &(CurrentFact){.seal = progress->seal, .owner = owner});
        return true;
    }
    const CurrentFact *old = g_hash_table_lookup(present, packed->key);
    int64_t rank = message->origin.rank;
    bool is_repeat = old && str_equal(old->values, values_in(packed->rows));
    if (old && (old->rank != rank ? old->rank > rank : old->message > message->id))
        return is_repeat;

    /* A repeat keeps its seal, since it changes nothing that has been sealed meanwhile. */
    CurrentFact *fact = arena_make(work->arena, CurrentFact, 1);
    *fact = (CurrentFact){.rank = rank,
                          .message = message->id,
                          .seal = is_repeat ? old->seal : progress->seal,
                          .owner = old ? old->owner : owner,
                          .values = values_in(packed->rows)};
    if (old && !is_repeat && progress->seal > 0)
        keep_former(work, packed);
    write_fact(work, progress, message, packed, fact);
    g_hash_table_insert(present, (void *)packed->key, fact);
    return true;
}

static Str title_of(const FactRows *packed, Arena *arena)
{
    Str values[MAX_FACT_FIELDS], row = values_in(packed->rows);
    table_next(&row, values, MAX_FACT_FIELDS);
    return str_of(fact_title(packed->kind, values, arena));
}

Strs fact_store_add(Work *work, OceanProgress *progress, const Message *message, const FactRowsList *packs)
{
    Strs left_alone = {0};
    for (size_t from = 0, to = 0; from < packs->n; from = to) {
        while (to < packs->n && packs->items[to].kind == packs->items[from].kind)
            to++;
        GHashTable *present = fetch_present(work, packs->items + from, to - from);
        for (const FactRows *packed = packs->items + from; packed < packs->items + to; packed++)
            if (!add_fact(work, progress, message, packed, present))
                list_add(work->arena, &left_alone, title_of(packed, work->arena));
    }
    return left_alone;
}

typedef struct {
    StoredFacts *all;
    size_t *starts; /* Of each batch's, and then the end. */
    Str container;  /* The only one whose moves are wanted; or empty. */
    Ledger ledger;
} PackReader;

static void fill_batch(void *user, size_t b, size_t worker G_GNUC_UNUSED)
{
    const PackReader *self = user;
    FactBatch *batch = self->ledger.items[b];
    for (const StoredFacts *stored = self->all + self->starts[b]; stored < self->all + self->starts[b + 1];
         stored++) {
        fact_batch_begin(batch, stored->source);
        Str cells[1 + MAX_FACT_FIELDS];
        for (Str rest = stored->rows; table_next(&rest, cells, G_N_ELEMENTS(cells));)
            if (self->container.n == 0 || stored->kind != FACT_MOVE || str_equal(cells[1], self->container))
                fact_batch_add(batch, stored->kind, cells + 1, MAX_FACT_FIELDS, cell_count(cells[0]));
    }
}

typedef struct {
    StoredFacts stored;
    int64_t rank, message, line;
} RankedFacts;

static int by_place(const void *a, const void *b)
{
    const RankedFacts *x = a, *y = b;
    RETURN_UNLESS_EQUAL(x->rank, y->rank);
    RETURN_UNLESS_EQUAL(x->message, y->message);
    RETURN_UNLESS_EQUAL(x->line, y->line);
    return 0;
}

#define SELECT_FACTS                                                                                         \
    "SELECT kind, arrival, " FACT_RANK ", message, line, serial, stored, seal, file, body, "                 \
    "owner, rights, since FROM ocean_facts "

static Ledger ledger_of(Rows rows, Str container, Arena *arena)
{
    /* Sorting here spares the store from sorting the bodies too. */
    RankedFacts *placed = arena_make(arena, RankedFacts, rows.n);
    size_t size = 0;
    for (RankedFacts *one = placed; one < placed + rows.n; size += one++->stored.rows.n) {
        StoredFacts *stored = &one->stored;
        FactSource *source = &stored->source;
        int kind = 0, rights = 0;
        const char *owner = NULL;
        rows_next(&rows, &kind, &stored->arrival, &one->rank, &one->message, &one->line, &source->serial,
                  &stored->time, &source->floor, &source->file, &stored->rows, &owner, &rights,
                  &source->since);
        stored->kind = (FactKind)kind;
        source->partner = owner_partner(owner);
        source->is_nobodys = !owner;
        source->rights = (SenderRights)rights;
    }
    qsort(placed, rows.n, sizeof *placed, by_place);

    size_t n_batches = MIN(4 * parallel_width(), size / (1 << 20) + 1);
    PackReader self = {arena_make(arena, StoredFacts, rows.n), arena_make(arena, size_t, n_batches + 1),
                       container};
    for (size_t i = 0, passed = 0; i < rows.n; passed += self.all[i++].rows.n) {
        self.all[i] = placed[i].stored;
        self.all[i].source.stored = &self.all[i];
        for (size_t b = passed * n_batches / size + 1; b <= n_batches; b++)
            self.starts[b] = i + 1;
    }
    for (size_t b = 0; b < n_batches; b++)
        list_add(arena, &self.ledger, fact_batch_new(arena));
    parallel_for(n_batches, fill_batch, &self);
    return self.ledger;
}

Ledger fact_store_ledger(Work *work, Arena *arena)
{
    Arena *before = tx_swap_arena(work->tx, arena);
    Rows rows = db_query(work->tx, SELECT_FACTS "WHERE flow = :flow", work->flow);
    tx_swap_arena(work->tx, before);
    return ledger_of(rows, STR(""), arena);
}

static bool has_reported_move(const Ledger *ledger)
{
    for (size_t b = 0; b < ledger->n; b++) {
        for (size_t i = 0; i < ledger->items[b]->goods.n; i++) {
            Str values[N_MOVE_FIELDS], written = str_of(ledger->items[b]->goods.items[i]->written);
            table_next(&written, values + MOVE_TYPE, N_MOVE_FIELDS - MOVE_TYPE);
            if (values[MOVE_REPORT].n > 0)
                return true;
        }
    }
    return false;
}

Ledger fact_store_ledger_of(Work *work, Str container)
{
    Ints messages = messages_known_by(work->tx, container);
    Ledger ledger =
        ledger_of(db_query(work->tx,
                           SELECT_FACTS "WHERE message IN :messages AND unindexed_text(flow) = :flow "
                                        "AND unindexed(kind) = :kind",
                           db_ints(&messages), work->flow, PARAM(kind, (int)FACT_MOVE)),
                  container, work->arena);
    int64_t kinds[] = {FACT_SITE, FACT_ALIAS, FACT_RETRACTION, FACT_REPORT};
    Ints wanted = {kinds, G_N_ELEMENTS(kinds) - !has_reported_move(&ledger)};
    Ledger others = ledger_of(db_query(work->tx, SELECT_FACTS "WHERE flow = :flow AND kind IN :kinds",
                                       work->flow, PARAM(kinds, db_ints(&wanted))),
                              container, work->arena);
    for (size_t i = 0; i < others.n; i++)
        list_add(work->arena, &ledger, others.items[i]);
    return ledger;
}

Ints ocean_needs(Tx *tx, const Ints *messages)
{
    return rows_numbers(db_query(tx,
                                 "SELECT message FROM ocean_facts WHERE message IN :ids "
                                 "UNION SELECT message FROM ocean_flows WHERE message IN :ids",
                                 PARAM(ids, db_ints(messages))),
                        tx_arena(tx));
}
