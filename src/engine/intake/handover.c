#include "engine/intake/handover.h"

#include "engine/deliver/delivery.h"
#include "engine/intake/arrival.h"
#include "engine/process/queue.h"
#include "engine/trace/reference.h"
#include "engine/trace/traffic.h"

enum { MOST_FLOWS_PASSED = 16 };

static const ProblemDef TOO_MANY_FLOWS = {.code = "too-many-flows",
                                          .advice =
                                              "Shorten the chain of flows. A retry lets this one go on.",
                                          .partner_advice = "Nothing is wrong with your data."};

static ArrivalFormat format_of(const Output *output)
{
    if (g_strcmp0(output->media_type, MEDIA_TYPE_JSON) == 0)
        return FORMAT_JSON;
    const Message *forwarded = output->body_of;
    bool is_as_it_came = forwarded && !queue_entry_of(forwarded)->product;
    return is_as_it_came && forwarded->context.form.utf8 ? FORMAT_TEXT : FORMAT_FILE;
}

/* A file that is replayed further up the chain is no newer here than when it first passed. */
static int64_t rank_of(Tx *tx, const Flow *receiver, const Message *forwarded)
{
    if (forwarded->origin.rank == forwarded->arrival)
        return 0;
    return db_number(tx,
                     "SELECT MIN((SELECT " ARRIVAL_RANK " FROM arrivals a WHERE a.id = delivery "
                     "AND unindexed_text(a.flow) = :flow)) FROM carried WHERE cause = :original",
                     PARAM(flow, receiver->name), PARAM(original, forwarded->origin.rank));
}

static ArrivalOrigin origin_of_output(Work *work, const Feed *feed, const Output *output)
{
    const Message *forwarded = output->body_of;
    return (ArrivalOrigin){.source = arena_printf(work->arena, "the flow %s", work->flow),
                           .sender = SENDER_FLOW,
                           .partner = owner_partner(output->owner),
                           .format = format_of(output),
                           .own_time = forwarded ? forwarded->origin.own_time : 0,
                           .cause = output->causes.n > 0 ? output->causes.items[0] : 0,
                           .is_addressed = feed->setting != NULL,
                           .rank = forwarded ? rank_of(work->tx, feed->flow, forwarded) : 0};
}

static int64_t count_flows_passed(Tx *tx, const Ints *causes)
{
    return 1 + db_number(tx,
                         "SELECT MAX((SELECT n_flows_passed FROM arrivals a WHERE a.id = m.arrival)) "
                         "FROM messages m WHERE id IN :causes",
                         db_ints(causes));
}

static void refuse_too_far(Work *work, const Incoming *incoming)
{
    Message message = {.id = incoming->id,
                       .arrival = incoming->id,
                       .state = MESSAGE_HOSPITAL,
                       .problems = {.arena = work->arena}};
    problem_add(&message.problems, &TOO_MANY_FLOWS, (Place){incoming->name},
                "It has passed %d flows already.", MOST_FLOWS_PASSED);
    queue_record(work->tx, &message);
    traffic_add(work->tx, incoming->flow->name, (Traffic){.refused = 1});
}

void handover_add(Work *work, const Feed *feed, const Output *output, int64_t forwarded)
{
    Incoming incoming = {.flow = feed->flow,
                         .name = output->name,
                         .origin = origin_of_output(work, feed, output),
                         .headers = output->headers,
                         .bytes = output->body,
                         .shared_body = forwarded,
                         .is_given = output->is_given,
                         .n_flows_passed = count_flows_passed(work->tx, &output->causes)};
    incoming.incidental = incoming.origin.rank != 0;
    arrival_add(work->tx, &incoming);
    delivery_add_causes(work->tx, incoming.id, &output->causes);
    /* One that a person has let through is stopped again after as many more. */
    if (incoming.n_flows_passed % MOST_FLOWS_PASSED == 0)
        refuse_too_far(work, &incoming);
}

bool handover_was_made(Tx *tx, const Feed *feed, const char *name, int64_t after)
{
    return db_number(tx,
                     "SELECT owner FROM refs WHERE ref = :ref AND owner > :after "
                     "AND (SELECT flow FROM arrivals WHERE id = owner) = :flow LIMIT 1",
                     PARAM(ref, reference_fold(str_of(name), tx_arena(tx))), after, PARAM(flow, feed->name));
}
