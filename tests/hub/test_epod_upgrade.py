"""The first export after an upgrade from a store that did not keep what files said."""
from depots import LOOSE, MON, Depot, finish, items, rows
from servers import wait_for

# What the migration makes of such a store's rows.
FORGET = ["UPDATE epod_loads SET filed_driver = driver, filed_vehicle = vehicle, filed_day = day, "
          "filed_deleted = deleted, filed_rank = 0, edited_rank = arrival",
          "UPDATE epod_attempts SET filed = '', filed_load = load_id, filed_day = day, struck = 0",
          "UPDATE epod_results SET goods = NULL"]


def test_it_keeps_what_dispatchers_did_and_old_proofs_are_marked_short(hub):
    def correct(load):
        load["jobs"][0]["name"] = "Mill"
        load.update(driver="driver1", jobs=[*load["jobs"][:2], {"id": "EXTRA", "type": "D"}])
    depot = Depot(hub)
    export = rows(*(f"L1,ana,{MON},{job},Inn,KEG,2" for job in "ABCD"), f"L2,ana,{MON},E", f"L3,ana,{MON},F")
    depot.sheet(export)
    depot.edit("L2", lambda load: load["jobs"].append(depot.job("D")["job"]))
    depot.edit("L1", correct)
    depot.office("DELETE", "flows/pod/loads/L3")
    finish(depot.device(), "L1", "B", markup=items((LOOSE, 1, 1, "Missing")))
    before = depot.office.items("flows/pod/loads", date=MON)

    for statement in FORGET:
        hub.sql(statement)
    hub.run()
    wait_for(lambda: depot.office.items("flows/pod/results", short="true"))
    depot.sheet(export)
    assert depot.office.items("flows/pod/loads", date=MON) == before and depot.alerts() == {}
