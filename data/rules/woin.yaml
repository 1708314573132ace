# Inbound work orders: what a warehouse is to do to goods as they come in.
types: [InBdWOCre, InBdWOMod, InBdWODel]
other_types: filter
topic: etWOInFromRIBToWH{instance}
warehouse_type: w
line_types: [w]
key: [wo_id]
references: [wo_id, order_no]
payloads:
  WOInDesc:
    schema: WOInDesc.xsd
    line: WOInDtl
    location: wh
    location_type: loc_type
    label: item
  WOInRef:
    schema: WOInRef.xsd
    line: WOInDtlRef
    location: wh
    location_type: loc_type
    label: item
    without_lines: all    # the whole work order is deleted
