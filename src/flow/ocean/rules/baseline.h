/* The baseline: matched legs as load and discharge deltas, with what their calls say. */
#pragma once

#include "flow/ocean/rules/reconcile.h"
#include "format/table/table.h"

#define BASELINE_COLUMNS                                                                                     \
    "OTTReconciliationID,LoadSiteCode,VesselCode,DepartureVoyageCode,ArrivalVoyageCode,DischargeSiteCode,"   \
    "BookingNumber,OTT_Status,EquipmentType,LoadDate,DischargeDate,ContainerCondition,Operator,UnitCount,"   \
    "VesselName,ServiceCode,VesselOperator,TransportMode,RouteCode,OriginSiteCode,OriginArrDate,"            \
    "OriginDepDate,OriginArrVoy,OriginDepVoy,OriginDSC,OriginOmit,DestSiteCode,DestArrDate,DestDepDate,"     \
    "DestArrVoy,DestDepVoy,DestDSC"

enum { N_BASELINE_COLUMNS = 32 };

typedef struct Delta Delta;
struct Delta {
    uint64_t id; /* A hash of all that its legs share, so it is the same in every run. */
    const Leg *leg;
    End end;
    int64_t units;
    Delta *next, *last_of_load;
};

/* One vessel's, as a list: by time, and each load delta before its discharge deltas. */
const Delta *baseline_of(const Reconciliation *self, const VesselLegs *legs, Arena *arena);

void delta_write(const Delta *delta, Table *table);
