/* DCSA's Track & Trace events, 2.x and 3.0, and its Operational Vessel Schedules 3.0. */
#include "flow/ocean/rules/convert.h"

#include "format/json/text.h"
#include "format/json/values.h"
#include "format/records/field/tidy.h"

static const ProblemDef NOT_DCSA = {"not-dcsa",
                                    "Send Track & Trace events, or Operational Vessel Schedules."};
static const char NEITHER[] = "The item is neither an event nor a service.";

typedef struct {
    Conversion *conversion;
    Arena *scratch;
    int64_t place;
} Walk;

/* Carriers differ in the case of their keys, as DCSA's own versions do. */
static const json_t *member_of(const json_t *object, Str name)
{
    const json_t *found = json_object_getn(object, name.p, name.n);
    if (found)
        return found;
    const char *key;
    json_object_foreach ((json_t *)object, key, found)
        if (str_is_word(name, key))
            return found;
    return NULL;
}

/* The first of several dotted paths that leads to something. */
static const json_t *find(const json_t *from, const char *const *paths)
{
    for (; *paths; paths++) {
        const json_t *found = from;
        for (Str rest = str_of(*paths); found && rest.n > 0;)
            found = member_of(found, str_cut(&rest, '.'));
        if (found && !json_is_null(found))
            return found;
    }
    return NULL;
}

/* Tidied, since a code that is not recognised would pass for one of no interest. A C string too. */
static Str text_of(const Walk *self, const json_t *value)
{
    return arena_copy(self->scratch,
                      tidy_text(str_trim(str_of(json_as_cell(value, self->scratch))), self->scratch));
}

#define FIND(from, ...) find(from, CHOICES(__VA_ARGS__))
#define TEXT(from, ...) text_of(self, FIND(from, __VA_ARGS__))

static Str site_of(const Walk *self, const json_t *place)
{
    Str port = TEXT(place, "UNLocationCode");
    Str facility = TEXT(place, "facility.facilityCode", "facilityCode", "facilitySMDGCode");
    return port.n > 0 ? str_of(arena_printf(self->scratch, "%s%s", port.p, facility.p)) : port;
}

/* Of the places that name a port, the one that says most. */
static Str site_of_event(const Walk *self, const json_t *event, const json_t *call)
{
    const json_t *places[] = {FIND(event, "eventLocation"), call, FIND(call, "location")};
    Str site = STR("");
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        Str its = site_of(self, places[i]);
        site = str_starts(its, site) ? its : site;
    }
    return site;
}

static bool is_retracted(const Walk *self, const json_t *event)
{
    return choice_index(CHOICES("Y", "true"), TEXT(event, "isRetracted").p) >= 0;
}

/* Its IMO number, or else its name. */
static Str vessel_of(const Walk *self, const json_t *vessel)
{
    return either(TEXT(vessel, "vesselIMONumber"), TEXT(vessel, "vesselName", "bargeName", "name"));
}

/* Why an event is no move; or NULL. */
static const char *reason_to_pass_over(const Walk *self, const json_t *class, const json_t *call,
                                       const json_t *vessel)
{
    Str code = TEXT(class, "equipmentEventTypeCode"), mode = TEXT(call, "modeOfTransport");
    bool is_afloat = mode.n > 0 ? str_is_word(mode, "VESSEL") || str_is_word(mode, "BARGE") : vessel != NULL;
    if (!str_is_word(code, "LOAD") && !str_is_word(code, "DISC"))
        return "An event that is neither a load nor a discharge is left out";
    if (!str_is_word(TEXT(class, "eventClassifierCode"), "ACT"))
        return "A move that is only planned, requested or estimated is left out";
    return is_afloat ? NULL : "A move that is on neither a vessel nor a barge is left out";
}

static void add_event(const Walk *self, const json_t *event)
{
    Str id = TEXT(event, "eventID");
    if (is_retracted(self, event)) {
        conversion_add(self->conversion, FACT_RETRACTION, &id, self->place);
        return;
    }
    const json_t *call = FIND(event, "transportDetails.transportCall", "transportCall");
    const json_t *vessel = FIND(call, "vesselTransport", "vessel", "bargeTransport", "barge"),
                 *box = FIND(event, "equipmentDetails", "");
    const json_t *class = FIND(event, "eventClassification", "");
    const char *reason = reason_to_pass_over(self, class, call, vessel);
    if (reason) {
        conversion_pass_over(self->conversion, TEXT(box, "equipmentReference"), self->place, reason);
        return;
    }

    bool is_load = str_is_word(TEXT(class, "equipmentEventTypeCode"), "LOAD");
    Str emptiness = TEXT(box, "emptyIndicatorCode"),
        operator_ = str_of(self->conversion->rules->default_operator);
    Str values[N_MOVE_FIELDS] = {
        [MOVE_CONTAINER] = TEXT(box, "equipmentReference"),
        [MOVE_KIND] = is_load ? STR("LOAD") : STR("DISCHARGE"),
        [MOVE_TIME] = TEXT(event, "eventDateTime"),
        [MOVE_SITE] = site_of_event(self, event, call),
        [MOVE_VESSEL] = vessel_of(self, vessel),
        [MOVE_VOYAGE] = is_load ? TEXT(call, "exportVoyageNumberOrReference.carrierVoyageNumber",
                                       "exportVoyageNumber", "carrierVoyageNumber")
                                : TEXT(call, "importVoyageNumberOrReference.carrierVoyageNumber",
                                       "importVoyageNumber", "carrierVoyageNumber"),
        [MOVE_TYPE] = TEXT(box, "ISOEquipmentCode"),
        [MOVE_EMPTY] = str_is_word(emptiness, "EMPTY")   ? STR("Y")
                       : str_is_word(emptiness, "LADEN") ? STR("N")
                                                         : emptiness,
        [MOVE_OPERATOR] = either(operator_, TEXT(vessel, "operatorCarrierCode", "vesselOperatorCarrierCode",
                                                 "bargeOperatorCarrierCode")),
        [MOVE_CHANGED_AT] = id.n > 0 ? TEXT(event, "eventUpdatedDateTime", "eventCreatedDateTime") : STR(""),
        [MOVE_EVENT] = id,
    };
    conversion_add(self->conversion, FACT_MOVE, values, self->place);
}

static bool is_omitted(const Walk *self, const json_t *call)
{
    const json_t *codes = FIND(call, "statusCodes", "statusCode");
    for (size_t i = 0; i < MAX(json_array_size(codes), 1); i++)
        if (choice_index(CHOICES("OMIT", "BLNK"),
                         text_of(self, json_is_array(codes) ? json_array_get(codes, i) : codes).p) >= 0)
            return true;
    return false;
}

static Str voyage_of(Str number)
{
    return str_is(number, "9999R") ? STR("") : number;
}

static void add_call(const Walk *self, const json_t *service, const json_t *vessel, const json_t *call)
{
    enum { ARRIVAL, DEPARTURE, PLANNED = 0, ESTIMATED, ACTUAL };
    Str times[2][3] = {0};
    EACH_IN (stamp, FIND(call, "timestamps")) {
        int what = choice_index(CHOICES("ARRI", "DEPA"), TEXT(stamp, "eventTypeCode").p);
        int class = choice_index(CHOICES("PLN", "EST", "ACT"), TEXT(stamp, "eventClassifierCode").p);
        if (what >= 0 && class >= 0)
            times[what][class] = TEXT(stamp, "eventDateTime");
    }
    /* The plan is the first class that has a time, so that its two ends are alike. */
    int class = PLANNED;
    while (class < ACTUAL && times[ARRIVAL][class].n == 0 && times[DEPARTURE][class].n == 0)
        class ++;
    Str values[N_CALL_FIELDS] = {
        [CALL_ID] = TEXT(call, "transportCallReference"),
        [CALL_VESSEL] = TEXT(vessel, "vesselIMONumber", "MMSINumber", "vesselName"),
        [CALL_SITE] = site_of(self, FIND(call, "location")),
        [CALL_ARRIVAL] = either(times[ARRIVAL][class], times[DEPARTURE][class]),
        [CALL_DEPARTURE] = either(times[DEPARTURE][class], times[ARRIVAL][class]),
        [CALL_ACTUAL_ARRIVAL] = times[ARRIVAL][ACTUAL],
        [CALL_ACTUAL_DEPARTURE] = times[DEPARTURE][ACTUAL],
        [CALL_ARRIVAL_VOYAGE] = voyage_of(TEXT(call, "carrierImportVoyageNumber")),
        [CALL_DEPARTURE_VOYAGE] = voyage_of(TEXT(call, "carrierExportVoyageNumber")),
        [CALL_OMITTED] = is_omitted(self, call) ? STR("Y") : STR("N"),
        [CALL_VESSEL_NAME] = TEXT(vessel, "vesselName"),
        [CALL_SERVICE] = TEXT(service, "carrierServiceCode"),
        [CALL_VESSEL_OPERATOR] = TEXT(vessel, "vesselOperatorSMDGLinerCode"),
        [CALL_TRANSPORT_MODE] = STR("VESSEL"),
    };
    conversion_add(self->conversion, FACT_CALL, values, self->place);
}

/* A load or a discharge that does not say whether it happened must not pass for a forecast. */
static bool is_unclassified(const Walk *self, const json_t *event)
{
    const json_t *class = FIND(event, "eventClassification", "");
    return choice_index(CHOICES("LOAD", "DISC"), TEXT(class, "equipmentEventTypeCode").p) >= 0 &&
           choice_index(CHOICES("ACT", "EST", "PLN", "REQ"), TEXT(class, "eventClassifierCode").p) < 0 &&
           !is_retracted(self, event);
}

/* Gives what is wrong with it, or NULL. */
static const char *add_item(Walk *self, const json_t *item)
{
    arena_reset(self->scratch);
    if (is_unclassified(self, item))
        return "The move's eventClassifierCode is none of ACT, EST, PLN and REQ.";
    if (is_retracted(self, item) && TEXT(item, "eventID").n == 0)
        return "The retraction has no eventID, so it is not known what it retracts.";
    EACH_IN (vessel, FIND(item, "vesselSchedules"))
        EACH_IN (call, FIND(vessel, "transportCalls")) {
            self->place++;
            add_call(self, item, vessel, call);
        }
    bool is_event = FIND(item, "eventID", "eventType", "eventClassification") != NULL;
    if (is_event) {
        self->place++;
        add_event(self, item);
    }
    return is_event || FIND(item, "vesselSchedules", "carrierServiceCode") ? NULL : NEITHER;
}

/* Returns whether to go on. */
static bool refuse_item(Walk *self, const json_t *item, const char *cause)
{
    g_autofree char *text = json_dumps(item, JSON_COMPACT | JSON_ENCODE_ANY);
    Part part = {.context = UTF8_CONTEXT,
                 .body = str_of(arena_printf(self->scratch, "{\"events\": [%s]}", text))};
    Problems problems = {.arena = self->scratch};
    problem_add(&problems, &NOT_DCSA, (Place){self->conversion->file, ++self->place}, "%s", cause);
    return conversion_add_flawed(self->conversion, part, &problems, false);
}

void dcsa_convert(Conversion *self, Str bytes, Problems *problems)
{
    json_auto_t *root = json_from_text(bytes, self->rules->reading.max_file, self->file, problems);
    const json_t *list = FIND(root, "events", "");
    g_autoptr(Arena) scratch = arena_new();
    Walk walk = {self, scratch};
    size_t n = json_is_array(list) ? json_array_size(list) : list != NULL, foreign = 0;
    for (size_t i = 0; i < n; i++) {
        const json_t *item = json_is_array(list) ? json_array_get(list, i) : list;
        const char *fault = add_item(&walk, item);
        foreign += fault == NEITHER;
        if (fault && !refuse_item(&walk, item, fault))
            return;
    }
    if (n > 0 && foreign == n) {
        self->intake->flawed.n = 0;
        problem_add(problems, &NOT_DCSA, (Place){self->file}, "The JSON holds neither events nor services.");
    }
}
