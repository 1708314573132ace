# Outbound work orders: what a warehouse is to do to goods before they leave. Each warehouse gets all of one.
types: [OutBdWOCre, OutBdWODtlCre, OutBdWODel, OutBdWOUnaprv]
other_types: error
topic: etWOOutFromRIBToWH{instance}
warehouse_type: w
key: [wo_id, distro_nbr]
references: [wo_id, distro_nbr, order_no]
payloads:
  WOOutDesc:
    schema: WOOutDesc.xsd
  WOOutRef:
    schema: WOOutRef.xsd
