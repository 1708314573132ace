"""Invented air manifests, a record a line, for the tests of the commands and of the hub."""
from support import EXAMPLES

AIR = EXAMPLES / "air"
MASTER = "020-12345675"


def record(kind, house, *values, master=MASTER, sender="ACME"):
    return "|".join([kind, sender, *master.split("-"), house, *map(str, values)]) + "\n"


def man(house, tracking="", origin="FRA", arrival="JFK", onward="", goods="Pumps", unit="K", **key):
    return record("MAN", house, tracking, origin, arrival, onward, "", "", goods, unit, "LH", "400", "AMS1",
                  "", "", "", "", "DE", "EUR", **key)


def prt(house, party, name="Alpha GmbH", postal="", phone="", **key):
    return record("PRT", house, party, "", name, "Ringstr 1", "Mainz", "", "DE", postal, phone, **key)


def gds(house, pieces=1, weight=10, description="", **key):
    return record("GDS", house, pieces, weight, "", "", description, **key)


def parties(house, **key):
    return "".join(prt(house, party, **key) for party in ("IF", "EF", "SH", "CO"))


def house(number, pieces=1, weight=10, master=MASTER, description="", **fields):
    """The six records of a complete house. `fields` are the MAN's."""
    return man(number, master=master, **fields) + parties(number, master=master) + gds(
        number, pieces, weight, description, master=master)


def reply(kind, fhl, words="SOME WORDS"):
    """An FMA or an FNA that quotes the start of an FHL."""
    text = fhl.decode() if isinstance(fhl, bytes) else fhl
    return f"{kind}\r\nACK/{words}\r\n" + "".join(text.splitlines(keepends=True)[:3])
