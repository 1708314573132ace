#include "flow/air/master.h"

Str manifest_destination(const HouseRecord *manifest)
{
    Str onward = record_field(manifest, "AirportPTPDestination");
    return onward.n > 0 ? onward : record_field(manifest, "AirportArrival");
}

bool house_consignment(const House *house, Consignment *consignment)
{
    const HouseRecord *manifest = house_record(house, SLOT_MANIFEST);
    const HouseRecord *goods = house_record(house, SLOT_GOODS);
    if (!manifest || !goods)
        return false;

    Str pieces = record_field(goods, "Pieces");
    WeightUnit unit = weight_unit(record_field(manifest, "WeightCode"));
    *consignment = (Consignment){
        .origin = record_field(manifest, "AirportOrigin"),
        .destination = manifest_destination(manifest),
        /* A tab follows each field, and ends the number. */
        .pieces = CLAMP(g_ascii_strtoll(pieces.p, NULL, 10), 0, G_MAXINT32),
        .weight = weight_of(record_field(goods, "Weight"), unit),
        .unit = unit,
    };
    return true;
}

Master master_add_up(const House *houses, size_t n)
{
    Master master = {0};
    for (const House *house = houses; house < houses + n; house++) {
        Consignment consignment;
        if (!house_consignment(house, &consignment))
            continue;
        master.total.pieces += consignment.pieces;
        master.total.weight = weight_add(master.total.weight, consignment.weight);
        if (master.first && strcmp(master.first->key.text, house->key.text) < 0)
            continue;
        master.first = house;
        master.total.origin = consignment.origin;
        master.total.destination = consignment.destination;
        master.total.unit = consignment.unit;
    }
    return master;
}
