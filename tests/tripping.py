"""Writing trip sheets for tests, and reading the warehouse's files."""
from support import EXAMPLES

TRIPS = EXAMPLES / "trips"
HEADER = "schedule,trip_id,owning_depot,depart,stop,oms_ref,customer,external_ref,deleted\n"
CUSTOMERS = "customer_id,unison_if_value,location\nA,AAA,D\nB,BB,D\nNONE,,D\nFAR,FAR,X\n"


def row(trip, order="", stop=1, customer="A", ref=None, depart="2099-01-12 14:30", depot="D", schedule="S"):
    ordered = f"{stop},{order},{customer},{f'R{order}' if ref is None else ref}" if order != "" else ",,,"
    return f"{schedule},{trip},{depot},{depart},{ordered},\n"


def deletion(trip, schedule="S"):
    return f"{schedule},{trip},,,,,,,Y\n"


def sheet(*rows):
    return HEADER + "".join(rows)


def parse(data):
    """Each trip of a file as its id, its departure, and its orders' numbers and drop sequences."""
    trips = []
    for line in (data.decode() if isinstance(data, bytes) else data).splitlines():
        assert (line[:4], len(line)) in [("T001", 36), ("O001", 30)], line
        if line.startswith("T001"):
            trips.append((line[4:24].strip(), line[24:], []))
        else:
            trips[-1][2].append((line[7:27].strip(), line[27:]))
    return trips


def contents(data):
    """Each trip of a file as its id and then its orders' numbers."""
    return [(trip, *(number for number, _ in orders)) for trip, _, orders in parse(data)]
