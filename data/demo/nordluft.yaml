extends: air
sheet:
  common:
    CorporateCode: {value: NORDLUFT}
    AirlinePrefix: {column: MAWB, waybill: prefix}
    AWBSerialNumber: {column: MAWB, waybill: serial}
    HouseAirWayBill: HAWB
  records:
    - MAN:
        AirportOrigin: Von
        AirportArrival: Nach
        ImportingCarrier: {column: Flug, flight: carrier}
        FlightNumber: {column: Flug, flight: number}
        DescriptionOfGoods: Ware
        WeightCode: {value: K}
        AMSParticipationCode: {value: NLF0001}
        CountryOfOrigin: {value: DE}
        CurrencyCode: {value: EUR}
    - GDS: {Pieces: Stück, Weight: Gewicht}
    - PRT: {PartyType: {value: SH}, PartyName: Absender, Address1: Absender Straße,
            City: Absender Ort, Country: {value: DE}}
    - PRT: {PartyType: {value: CO}, PartyName: Empfänger, Address1: Empfänger Straße,
            City: Empfänger Ort, Country: {value: US}}
