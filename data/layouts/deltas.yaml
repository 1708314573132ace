# Load and discharge deltas, for an ocean flow.
date_order: dmy
columns:
  - {name: OTTReconciliationID, width: 60, blank: "?", required: true}
  - {name: LoadSiteCode, width: 60, blank: "?", required: true}
  - {name: VesselCode, width: 60, blank: "?"}
  - {name: DepartureVoyageCode, width: 60, blank: "?"}
  - {name: ArrivalVoyageCode, width: 60, blank: "?"}
  - {name: DischargeSiteCode, width: 60, blank: "?"}
  - {name: BookingNumber, width: 60, blank: "?"}
  - name: OTT_Status
    required: true
    values: [Empty on Vessel Current, Empty on Vessel Complete, Full on Vessel Current, Full on Vessel Complete]
  - {name: EquipmentType, width: 60, blank: "?", required: true}
  - {name: LoadDate, type: date, blank: "?", required: true}
  - {name: DischargeDate, type: date, blank: "?"}
  - {name: ContainerCondition, width: 60, blank: "?"}
  - {name: Operator, width: 60, blank: "?", required: true}
  - {name: UnitCount, type: whole, width: 9, max: 50000, required: true}
