# A forwarder's sheet with a header and a row for each house, such as houses.csv, mapped onto the records of
# the built-in layout. To use it for a partner, change the columns' names and the constants.
#
#   crossdock air check examples/air/houses.csv --layout examples/air/houses.yaml

extends: air
date_order: dmy

sheet:
  common:
    CorporateCode: {value: RHEINFRACHT}
    AirlinePrefix: {column: Master, waybill: prefix}
    AWBSerialNumber: {column: Master, waybill: serial}
    HouseAirWayBill: House

  records:
    - MAN:
        PackageTrackingID: {column: Tracking, omittable: true}
        AirportOrigin: {column: From, default: FRA}
        AirportArrival: To
        AirportPTPDestination: {column: Onward to, omittable: true}
        AirportArrivalDate: Arrives
        DescriptionOfGoods: Goods
        WeightCode: Unit
        ImportingCarrier: Carrier
        FlightNumber: Flight
        AMSParticipationCode: {value: RFX0001}
        CountryOfOrigin: Made in
        CurrencyCode: {column: Currency, default: EUR}
    - PRT:
        PartyType: {value: EF}
        PartyName: {value: Rheinfracht Spedition GmbH}
        Address1: {value: Frachtweg 4}
        City: {value: Kelsterbach}
        Country: {value: DE}
    - PRT:
        PartyType: {value: IF}
        PartyName: {value: Harborline Forwarding Inc.}
        Address1: {value: 150 Cargo Plaza}
        City: {value: Jamaica}
        State: {value: NY}
        Country: {value: US}
    - PRT:
        PartyType: {value: SH}
        PartyName: Shipper
        Address1: Shipper street
        City: Shipper city
        Country: Shipper country
        PostalCode: Shipper postcode
    - PRT:
        PartyType: {value: CO}
        PartyName: Consignee
        Address1: Consignee street
        City: Consignee city
        State: Consignee state
        Country: Consignee country
        PostalCode: Consignee postcode
        Phone: {column: Consignee phone, omittable: true}
    - GDS:
        Pieces: Pieces
        Weight: Weight
        Value: Value
        TariffCode: Tariff code
        FullDescription: {column: Description, omittable: true}
