"""Photos that no result names: their quota, and their removal."""
import hashlib

from depots import Depot, small
from servers import wait_for

DAY = 86_400_000_000


def photo(name, size=100_000):
    return name.encode().ljust(size, b".")


def digest(data):
    return hashlib.sha256(data).hexdigest()


def put(device, *photos):
    return [device.put_photo(digest(data), data) for data in photos]


def report(device, job, *photos, outcome="C"):
    names = "".join(f"<PHOTO>{digest(data)}</PHOTO>" for data in photos)
    device.result("L1", job, "", outcome, markup=f"<PHOTOS>{names}</PHOTOS>")


def stored(hub):
    return {row[0] for row in hub.sql("SELECT digest FROM epod_photos")}


def age(hub, days):
    for table in ("epod_photos", "epod_loose_photos"):
        hub.sql(f"UPDATE {table} SET received = received - {days * DAY}")


def test_the_quota_refuses_only_photos_that_no_result_names(hub):
    depot = Depot(hub, ", photo_quota: 250KB")
    depot.put("L1", small("A", "B"))
    device = depot.device()
    a, b, c, d, e, f = map(photo, "abcdef")
    assert put(device, a, b, c, a) == [200, 200, 409, 200]
    assert stored(hub) == {digest(a), digest(b)}
    assert put(depot.device("ana"), f) == [200], "each driver has a quota"

    report(device, "A", c)
    assert put(device, c, d) == [200, 409]
    result, = depot.office.items("flows/pod/results")
    assert depot.office.get(f"flows/pod/results/{result['id']}/photos/{digest(c)}") == c

    report(device, "B", a, b)
    assert put(device, d, e) == [200, 200], "a result makes room"


def test_results_that_no_job_accounts_for_make_no_room_until_the_office_settles_them(hub):
    depot = Depot(hub, ", photo_quota: 250KB")
    depot.put("L1", small("A", "B", "GONE"))
    depot.put("L2", small("ANAS", driver="ana"))
    device = depot.device()
    a, b, c, d, e, f, g, h = map(photo, "abcdefgh")
    assert put(device, a, b) == [200, 200]
    report(device, "UNKNOWN", a, c)
    report(device, "ANAS", b, d)
    report(device, "OTHER", e, outcome="U")
    assert put(device, c, d, e) == [409, 409, 409]

    depot.post("jobs/GONE/status", {"status": "X"})
    report(device, "GONE", e)
    report(device, "A", f)
    assert put(device, e, f) == [200, 200], "a real proof is never refused, even as a conflict"
    report(device, "A", g)
    report(device, "A", h)
    assert put(device, g, h) == [200, 409], "nor is one job good for any number"

    unknown, = depot.office.items("flows/pod/results", job="UNKNOWN")
    depot.post(f"results/{unknown['id']}/settle", {"apply": False})
    assert put(device, c, d, h) == [200, 200, 409]
    age(hub, 31)
    depot.node.stop()
    hub.run()
    assert stored(hub) == set(map(digest, (a, b, c, d, e, f, g)))


def test_tiny_photos_use_up_the_quota_too(hub):
    device = Depot(hub, ", photo_quota: 250KB").device()
    assert put(device, *(photo(name, 1) for name in "abcd")) == [200, 200, 200, 409]


def test_a_photo_goes_30_days_after_it_was_last_sent_unless_a_result_names_it(hub):
    depot = Depot(hub)
    depot.put("L1", small("A"))
    device = depot.device()
    named, late, resent, young, of_no_job = map(photo, "abcde")
    loose = photo("loose", 1_500_000)
    put(device, named, resent, loose, of_no_job)
    report(device, "A", named, late)
    report(device, "UNKNOWN", of_no_job)
    put(device, late)
    age(hub, 2)
    put(device, young, resent)
    age(hub, 29)
    (body,), = hub.sql(f"SELECT body FROM epod_photos WHERE digest = '{digest(loose)}'")
    depot.node.stop()
    hub.run()
    assert stored(hub) == set(map(digest, (named, late, resent, young, of_no_job)))
    assert hub.sql(f"SELECT id FROM bodies WHERE id = {body}") == []


def test_results_from_before_the_quota_keep_their_photos(hub):
    depot = Depot(hub, ", photo_quota: 150KB")
    depot.put("L1", small("A"))
    device = depot.device()
    named, late, loose = map(photo, "abc")
    put(device, named)
    report(device, "A", named, late)
    put(device, loose)
    depot.node.stop()
    # What the migration makes of such a store.
    for statement in ["DELETE FROM epod_awaited_photos", "DELETE FROM epod_loose_photos",
                      "INSERT INTO epod_unread_results SELECT id FROM epod_results",
                      "INSERT INTO epod_loose_photos SELECT digest, driver, 0, received, 0 FROM epod_photos"]:
        hub.sql(statement)
    age(hub, 31)
    hub.serve()
    wait_for(lambda: stored(hub) == {digest(named)})
    assert hub.sql("SELECT digest FROM epod_awaited_photos") == [[digest(late)]]
