"""PostgreSQL's plans keep to the right index as tables grow. The tests count what is read, and no time."""
from contextlib import closing

import pytest

from hubs import Hub
from manifests import house
from sailings import PLANS
from servers import wait_for


@pytest.fixture
def hub(postgres, tmp_path):
    with closing(Hub(tmp_path, postgres)) as made:
        yield made
    postgres.drop_database(made.store)


def work_on(hub, table):
    """The entries and pages read in its indexes. A session reports its counts as it ends."""
    wait_for(lambda: not hub.sql("SELECT 1 FROM pg_stat_activity WHERE datname = current_database() "
                                 "AND application_name = 'crossdock'"))
    return int(hub.sql("SELECT SUM(idx_tup_read + idx_blks_hit + idx_blks_read) FROM pg_stat_user_indexes s "
                       f"JOIN pg_statio_user_indexes USING (indexrelid) WHERE s.relname = '{table}'")[0][0])


def test_a_plan_for_an_empty_table_does_not_outlast_a_first_load(hub):
    n = 4000
    hub.configure("sea: {kind: ocean, from: {url: in, settle: 0s}, to: out, as_of: 2026-04-15}")

    def load(size):
        hub.drop("in/plans.csv", PLANS + "".join(f"X{i},KEL,ALBA,A,B,2026-03-03,20DRY,{size},1\n" for i in range(n)))
        hub.run()
        return work_on(hub, "ocean_entries")
    first = load(1)
    assert n < load(2) - first < 25 * n


def test_a_backlog_of_one_key_is_not_read_from_its_start_for_each_delivery(hub):
    n = 100
    hub.configure("files: {kind: relay, to: {url: out, exists: replace}}")
    hub("pause", "files")
    token, node = hub.token(), hub.serve()
    for i in range(n):
        assert node.post("files", str(i).encode(), token, "same").status == 202
    node.stop()
    hub.run(1)
    hub.sql("ANALYZE")
    before = work_on(hub, "deliveries")
    hub("resume", "files")
    hub.run()
    assert hub.files("out") == {"same": b"99"}
    assert work_on(hub, "deliveries") - before < 60 * n


def test_listing_or_retrying_the_hospital_does_not_read_it_again_for_each_case(hub):
    n = 1000
    hub.configure("air: {kind: air, from: {url: in, settle: 0s}, to: out}")
    hub.drop("in/houses.txt", "".join(house(f"H{i}", origin="XYZ") for i in range(n)))
    hub.run(1)
    # Statistics from the middle of a retry know of no case.
    hub.sql("UPDATE messages SET state = 'waiting', key = 'same'; ANALYZE; UPDATE messages SET state = 'hospital'")
    before = work_on(hub, "messages")
    assert len(hub.cases()) == n
    assert work_on(hub, "messages") - before < 25 * n
    before = work_on(hub, "messages")
    scans = "SELECT idx_scan FROM pg_stat_user_indexes WHERE indexrelname = 'messages_by_cause'"
    by_cause = hub.sql(scans)
    assert hub("hospital", "retry", "--all").out == f"Queued {n} cases again.\n"
    assert work_on(hub, "messages") - before < 60 * n
    assert hub.sql(scans) == by_cause
