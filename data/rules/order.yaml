# Purchase orders.
types: [POCre, PODtlCre, PODtlMod, POHdrMod, PODtlDel, PODel]
other_types: error
topic: etOrdersFromRIBToWH{instance}
warehouse_type: w
line_types: [w]
key: [order_no]
references: [order_no]
payloads:
  PODesc:
    schema: PODesc.xsd
    line: PODtl
    location: physical_location
    location_type: physical_location_type
    label: item
    without_lines: all    # only the header has changed
  PORef:
    schema: PORef.xsd
    line: PODtlRef
    location: physical_location
    location_type: physical_location_type
    label: item
    without_lines: all    # the whole order is deleted
