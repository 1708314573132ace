#include "flow/ocean/hub/stored.h"

#include "base/parallel.h"
#include "format/table.h"

static const char first_tables[] =
    "CREATE TABLE ocean_flows (flow TEXT NOT NULL PRIMARY KEY, version INTEGER NOT NULL, message INTEGER NOT "
    "NULL,"
    "  reviewed INTEGER NOT NULL, as_of INTEGER NOT NULL, seal INTEGER NOT NULL, run INTEGER NOT NULL,"
    "  written INTEGER NOT NULL);"

    /* A block of moves, keyed by its digest, or one fact of another kind. `seal` is the flow's when it came.
     */
    "CREATE TABLE ocean_facts (flow TEXT NOT NULL, kind INTEGER NOT NULL, key TEXT NOT NULL,"
    "  arrival INTEGER NOT NULL, message INTEGER NOT NULL, line INTEGER NOT NULL, serial INTEGER NOT NULL,"
    "  stored INTEGER NOT NULL, seal INTEGER NOT NULL, newest INTEGER NOT NULL, file TEXT NOT NULL,"
    "  body BLOB NOT NULL, PRIMARY KEY (flow, kind, key));"
    "CREATE INDEX ocean_facts_by_message ON ocean_facts (message);"

    /* shelves.h says what these hold. */
    "CREATE TABLE ocean_entries (flow TEXT NOT NULL, shelf INTEGER NOT NULL, key TEXT NOT NULL,"
    "  digest INTEGER NOT NULL, vessel TEXT NOT NULL, visit TEXT NOT NULL, time INTEGER NOT NULL,"
    "  size INTEGER NOT NULL, standing INTEGER NOT NULL, head TEXT NOT NULL, body TEXT NOT NULL,"
    "  PRIMARY KEY (flow, shelf, key));"
    "CREATE INDEX ocean_entries_by_time ON ocean_entries (flow, shelf, time, key, digest);"
    "CREATE INDEX ocean_entries_by_standing ON ocean_entries (flow, shelf, standing, time, key, size);"
    "CREATE INDEX ocean_entries_by_vessel ON ocean_entries (flow, shelf, vessel, time, key, visit);"

    "CREATE TABLE ocean_history (id INTEGER PRIMARY KEY, flow TEXT NOT NULL, ott TEXT NOT NULL,"
    "  time INTEGER NOT NULL, words TEXT NOT NULL);"
    "CREATE INDEX ocean_history_by_ott ON ocean_history (flow, ott, id)";

const char *const ocean_migrations[] = {first_tables, NULL};

Progress progress_fetch(Work *work)
{
    Progress self = {0};
    Rows rows = db_query(
        work->tx,
        "SELECT version, message, reviewed, as_of, seal, run, written FROM ocean_flows WHERE flow = :flow",
        work->flow);
    rows_next(&rows, &self.version, &self.message, &self.reviewed, &self.as_of, &self.seal, &self.run,
              &self.written);
    return self;
}

void progress_save(Work *work, const Progress *self)
{
    db_exec(work->tx,
            "INSERT INTO ocean_flows VALUES (:flow, :version, :message, :reviewed, :as_of, :seal, :run, "
            ":written) "
            "ON CONFLICT (flow) DO UPDATE SET version = :version, message = :message, reviewed = :reviewed, "
            "as_of = :as_of, seal = :seal, run = :run, written = :written",
            work->flow, self->version, self->message, self->reviewed, self->as_of, self->seal, self->run,
            self->written);
}

/* So a block that comes again takes no more room. After a seal it is another, since its moves may be too old.
 */
static const char *block_key(Work *work, const Progress *progress, const Packed *packed)
{
    g_autofree char *digest =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)packed->rows.p, packed->rows.n);
    return arena_printf(work->arena, "%s %s", sequence_text(progress->seal, work->arena), digest);
}

void stored_add(Work *work, Progress *progress, const Message *message, const Packed *packed)
{
    progress->version = db_next_id(work->tx);
    db_exec(work->tx,
            "INSERT INTO ocean_facts VALUES (:flow, :kind, :key, :arrival, :message, :line, :serial, :now, "
            ":seal, "
            ":newest, :file, :body) ON CONFLICT (flow, kind, key) DO UPDATE SET arrival = :arrival, "
            "message = :message, line = :line, serial = :serial, stored = :now, seal = :seal, file = :file, "
            "body = :body WHERE (ocean_facts.arrival, ocean_facts.message) <= (:arrival, :message)",
            work->flow, (int)packed->kind, packed->key ? packed->key : block_key(work, progress, packed),
            message->arrival, message->id, packed->line, progress->version, work->now, progress->seal,
            packed->newest, g_strdelimit((char *)arena_strdup(work->arena, message->file), "\t\r\n", ' '),
            db_blob(packed->rows));
}

typedef struct {
    Stored *all;
    size_t *starts; /* Of each book's, and then the end. */
    Ledger ledger;
} Unpacking;

static void fill_book(void *user, size_t b, size_t worker G_GNUC_UNUSED)
{
    const Unpacking *self = user;
    Book *book = self->ledger.items[b];
    for (const Stored *stored = self->all + self->starts[b]; stored < self->all + self->starts[b + 1];
         stored++) {
        book_begin(book, stored->source);
        Str cells[1 + MAX_FACT_FIELDS];
        for (Str rest = stored->rows; table_next(&rest, cells, G_N_ELEMENTS(cells));)
            book_add(book, stored->kind, cells + 1, MAX_FACT_FIELDS, cell_count(cells[0]));
    }
}

typedef struct {
    Stored stored;
    int64_t message, line;
} Placed;

static int by_place(const void *a, const void *b)
{
    const Placed *x = a, *y = b;
    int64_t step = x->stored.arrival != y->stored.arrival ? x->stored.arrival - y->stored.arrival
                   : x->message != y->message             ? x->message - y->message
                                                          : x->line - y->line;
    return (step > 0) - (step < 0);
}

Ledger stored_ledger(Work *work, Arena *arena)
{
    Arena *before = tx_swap_arena(work->tx, arena);
    Rows rows = db_query(work->tx,
                         "SELECT kind, arrival, message, line, serial, stored, seal, file, body FROM "
                         "ocean_facts WHERE flow = :flow",
                         work->flow);
    tx_swap_arena(work->tx, before);

    /* Sorting here spares the store from sorting the bodies too. */
    Placed *placed = arena_make(arena, Placed, rows.n);
    size_t size = 0;
    for (Placed *one = placed; one < placed + rows.n; size += one++->stored.rows.n) {
        Stored *stored = &one->stored;
        int kind = 0;
        rows_next(&rows, &kind, &stored->arrival, &one->message, &one->line, &stored->serial, &stored->time,
                  &stored->source.floor, &stored->source.file, &stored->rows);
        stored->kind = (FactKind)kind;
    }
    qsort(placed, rows.n, sizeof *placed, by_place);

    size_t n_books = MIN(4 * parallel_width(), size / (1 << 20) + 1);
    Unpacking self = {arena_make(arena, Stored, rows.n), arena_make(arena, size_t, n_books + 1)};
    for (size_t i = 0, passed = 0; i < rows.n; passed += self.all[i++].rows.n) {
        self.all[i] = placed[i].stored;
        self.all[i].source.stored = &self.all[i];
        for (size_t b = passed * n_books / size + 1; b <= n_books; b++)
            self.starts[b] = i + 1;
    }
    for (size_t b = 0; b < n_books; b++)
        list_add(arena, &self.ledger, book_new(arena));
    parallel_for(n_books, fill_book, &self);
    return self.ledger;
}

Ints ocean_needs(Tx *tx, const Ints *messages)
{
    return rows_numbers(db_query(tx,
                                 "SELECT message FROM ocean_facts WHERE message IN :ids "
                                 "UNION SELECT message FROM ocean_flows WHERE message IN :ids",
                                 db_ints(messages)),
                        tx_arena(tx));
}
