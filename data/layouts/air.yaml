# Air manifests: house waybills as MAN, PRT, GDS and OCI records, in a delimited, quote-comma, fixed or
# xlsx file. To change it for a partner, save a copy and name that in `layout`. See docs/layouts.md.
#
# GDS, OCI, PostalCode and Phone are Crossdock's additions to the manifest format.

date_order: mdy
widths: bytes

# Every record starts with its type and its key.
common:
  - {name: RecordType, width: 3}
  - {name: CorporateCode, width: 20, type: code, required: true}
  - {name: AirlinePrefix, width: 3, type: digits, required: true, lookup: prefixes}
  - {name: AWBSerialNumber, width: 8, type: digits, required: true, check_digit: mod7}
  - {name: HouseAirWayBill, width: 12, type: code, required: true}

records:
  # The house: its route, its flight and its goods.
  MAN:
    - {name: PackageTrackingID, width: 100}
    - {name: AirportOrigin, width: 3, required: true, lookup: airports}
    - {name: AirportArrival, width: 3, required: true, lookup: airports}
    - {name: AirportPTPDestination, width: 3, lookup: airports}
    - {name: AirportArrivalDate, width: 16, type: date}
    - {name: AirportPTPDestinationDate, width: 16, type: date}
    - {name: DescriptionOfGoods, width: 15, required: true}
    - {name: WeightCode, width: 1, values: [K, L], default: K}
    - {name: ImportingCarrier, width: 3, type: code, required: true, lookup: airlines}
    - {name: FlightNumber, width: 5, type: code, required: true}
    - {name: AMSParticipationCode, width: 7, required: true}
    - {name: TransferAirportDestination, width: 3, lookup: airports}
    - {name: TransferDomesticInternational, width: 1}
    - {name: TransferOnwardCarrier, width: 4}
    - {name: TransitControlNumber, width: 12}
    - {name: CountryOfOrigin, width: 2, required: true, lookup: countries, on_miss: warning}
    - {name: CurrencyCode, width: 3, required: true, lookup: currencies}

  # A party: import forwarder, export forwarder, shipper or consignee.
  PRT:
    - {name: PartyType, width: 2, required: true, values: [IF, EF, SH, CO]}
    - {name: CompanyCode, width: 10}
    - {name: PartyName, width: 35, required: true}
    - {name: Address1, width: 35, required: true}
    - {name: City, width: 17, required: true}
    - {name: State, width: 9}
    - {name: Country, width: 2, required: true, lookup: countries}
    - {name: PostalCode, width: 9, omittable: true}
    - {name: Phone, width: 25, omittable: true}

  # Pieces and weight, in the unit of the MAN's WeightCode.
  GDS:
    - {name: Pieces, width: 14, type: whole, required: true, min: 1, max: 9999}
    - {name: Weight, width: 14, type: number, required: true, above: 0}
    - {name: Value, width: 14, type: number, omittable: true}
    - {name: TariffCode, width: 18, type: code, min_length: 6, drop: ".", omittable: true}
    - {name: FullDescription, width: 195, omittable: true}

  # Other customs information.
  OCI:
    any_of: [Country, Subject, Kind]
    fields:
      - {name: Country, width: 2, lookup: countries}
      - {name: Subject, width: 3, type: code}
      - {name: Kind, width: 2, type: code}
      - {name: Value, width: 35, required: true}
