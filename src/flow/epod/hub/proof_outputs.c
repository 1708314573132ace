#include "flow/epod/hub/proof_outputs.h"

#include "format/json/values.h"

#include <inttypes.h>

/* In a case's context, where no sender can put it and no edit can change it. */
#define RESULT_NOTE "result"

const char *const proof_attributes[] = {"outcome", "format", "customer", NULL};

/* All of it but its body. */
static Output output_of(const StoredResult *result, const char *format, Arena *arena)
{
    Output output = {.name = arena_printf(arena, "%s.%s", result_name(result, arena), format),
                     .owner = result->owner};
    list_add(arena, &output.keys, str_of(json_text_at(result->proof, "job")));
    list_add(arena, &output.causes, result->id);
    list_add(arena, &output.attributes, (Header){"outcome", json_text_at(result->proof, "outcome")});
    list_add(arena, &output.attributes, (Header){"format", format});
    if (owner_partner(result->owner))
        list_add(arena, &output.attributes, (Header){"customer", result->owner});
    return output;
}

bool proof_lacks_receiver(Work *work, const StoredResult *result)
{
    Output pdf = output_of(result, "pdf", work->arena), json = output_of(result, "json", work->arena);
    return work_lacks_receiver(work, &pdf) && work_lacks_receiver(work, &json);
}

static size_t add_pdfs(Work *work, const StoredResult *result, ProofOutputs *outputs)
{
    Output output = output_of(result, "pdf", work->arena);
    Sides sides = work_receivers(work, &output);
    GHashTable *pdf_by_company = arena_table(work->arena);
    size_t bytes = 0;
    for (size_t i = 0; i < sides.n; i++) {
        const EpodSettings *settings = side_settings(sides.items[i]);
        const char *company = settings->company ? settings->company : "";
        Str *pdf = g_hash_table_lookup(pdf_by_company, company);
        if (!pdf) {
            pdf = arena_make(work->arena, Str, 1);
            *pdf = result_pdf(work, result, company);
            g_hash_table_insert(pdf_by_company, (void *)company, pdf);
        }
        output.side = sides.items[i];
        output.body = *pdf;
        list_add(work->arena, outputs, output);
        bytes += pdf->n;
    }
    return bytes;
}

size_t proof_add_outputs(Work *work, const StoredResult *result, ProofOutputs *outputs)
{
    /* Whoever acts on the JSON finds the PDF there already. */
    size_t bytes = add_pdfs(work, result, outputs);
    Output json = output_of(result, "json", work->arena);
    json.body = str_of(arena_printf(work->arena, "%s\n", json_indented(result->proof, work->arena)));
    list_add(work->arena, outputs, json);
    return bytes + json.body.n;
}

static void refuse_unrouted(Message *message, const StoredResult *result, Arena *arena)
{
    const char *job = json_text_at(result->proof, "job");
    Output pdf = output_of(result, "pdf", arena);
    problem_add_no_receiver(&message->problems, (Place){.field = "job", .value = str_of(job)}, &pdf);
    message->state = MESSAGE_HOSPITAL;
}

void proof_open_case(Work *work, const StoredResult *result)
{
    Arena *arena = work->arena;
    const char *id = arena_printf(arena, "%" PRId64, result->id), *job = json_text_at(result->proof, "job");
    Message message = {.arrival = result->id,
                       .key = str_of(arena_printf(arena, RESULT_KEY "%s" PROOF_KEY "%s", job, id)),
                       .context = UTF8_CONTEXT,
                       .body = str_of(json_indented(result->proof, arena)),
                       .problems.arena = arena};
    list_add(arena, &message.context.notes, (Header){RESULT_NOTE, id});
    list_add(arena, &message.references, str_of(job));
    list_add(arena, &message.references, str_of(json_text_at(result->proof, "load")));
    refuse_unrouted(&message, result, arena);
    work_open_case(work, &message);
}

bool message_is_proof_case(const Message *message)
{
    return context_note(&message->context, RESULT_NOTE) != NULL;
}

void proof_route_again(Work *work, Message *message)
{
    StoredResult result =
        result_fetch(work, g_ascii_strtoll(context_note(&message->context, RESULT_NOTE), NULL, 10));
    if (!result.proof)
        return;
    if (!work_has_destination(work) || proof_lacks_receiver(work, &result)) {
        refuse_unrouted(message, &result, work->arena);
        return;
    }
    result_mark_to_send(work, result.id);
    message->note = "The proof is sent as the driver gave it";
}
