"""Inputs for ocean tests, and its outputs as rows."""
import csv
import io
import sys
from datetime import datetime, timedelta

from client import Client
from servers import wait_for
from support import EXAMPLES, ROOT, crossdock

sys.path.append(str(ROOT / "bench"))
from ocean.simulate import AS_OF, HARSH, Simulation  # noqa: E402

STORY = EXAMPLES / "ocean/story"
STORY_AS_OF = "2026-04-15"
MOVES = "container,move,time,site,vessel,voyage,equipment_type,empty,operator,cancelled\n"
CALLS = ("call_id,vessel,site,arrival,departure,actual_arrival,actual_departure,arrival_voyage,departure_voyage,"
         "omitted\n")
PLANS = "ott_id,operator,vessel,origin_site,destination_site,load_date,equipment_type,suggested,approved\n"
DELTAS = ("OTTReconciliationID,LoadSiteCode,VesselCode,DepartureVoyageCode,ArrivalVoyageCode,DischargeSiteCode,"
          "BookingNumber,OTT_Status,EquipmentType,LoadDate,DischargeDate,ContainerCondition,Operator,UnitCount\n")
KINDS = ("schedules", "plans", "sites")
PINS = "container,load_time,end,pinned_call\n"
OCEAN = "flows/sea/ocean"


def move(box, what, time, site, voyage="", vessel="ALBA", kind="40HIGH", cancelled=""):
    return f"{box},{what},2026-{time},{site},{vessel},{voyage},{kind},Y,KEL,{cancelled}\n"


def coarri(function, boxes, issued, number=None, refers="R10", moved="03030900", kind="45G1", sender="TERM", unb="",
           voyage="610E", heading="LOC+9+NLRTM:139:6+NOR'NAD+CF+KEL", own="", document=270):
    """One interchange with a report of loads on ALBA, issued at that hour of 3 March. An original refers to nothing."""
    segments = ["UNH+1+COARRI:D:00B:UN", f"BGM+{document}+{number or f'R{issued}'}+{function}",
                f"DTM+137:20260303{issued:02}00:203", f"RFF+ACW:{refers}" if refers and function != 9 else "",
                f"TDT+20+{voyage}+1++SUD+++ALBA:103", *heading.split("'")]
    for box in boxes:
        segments += [f"EQD+CN+{box}+{kind}:102:5++2+4", f"DTM+203:2026{moved}:203", *own.split("'")]
    segments = list(filter(None, segments))
    return "'\n".join([f"UNB+UNOA:2+{sender}+KEL+260303:{issued:02}00+{issued}{unb}", *segments,
                       f"UNT+{len(segments) + 1}+1", f"UNZ+1+{issued}", ""])


def corrections(dice, name):
    """A terminal's messages about one report as it issues them, and the boxes that are then aboard, with their types.
    The boxes and the report are named after `name`."""
    pool = [f"{name}{letter}" for letter in "ABCDEF"]
    first = dice.sample(pool, 3)
    messages, aboard = [coarri(9, first, 1, name)], dict.fromkeys(first, "40HIGH")
    for hour in range(2, dice.randint(4, 8)):
        function = dice.choice([1, 1, 2, 3, 4 if aboard else 2, 5, 7, 9])
        code, kind = dice.choice([("22G1", "20DRY"), ("42GP", "40DRY")])
        some = dice.sample(sorted(aboard), dice.randint(1, len(aboard))) if aboard else []
        moved = f"0303{hour:02}00"
        if function == 7:
            messages.append(coarri(dice.choice([7, 31]), first, hour, name, refers=None))
            continue
        if function in (1, 3):
            boxes = some if dice.random() < 0.7 else []
            aboard = {box: its for box, its in aboard.items() if boxes and box not in boxes}
        else:
            boxes = some if function == 4 else dice.sample(pool, 2)
            aboard = {**({} if function == 5 else aboard), **dict.fromkeys(boxes, kind)}
        messages.append(coarri(function, boxes, hour, name if function == 9 else f"{name}-{hour}", name, moved, code))
    return messages, aboard


def shuttle(n):
    """Calls and moves for one box that sails n legs, of two days each, and the times of its loads. The schedule lacks
    the last discharge's call."""
    sites = ["NLRTM", "GBFXT"]
    times = [f"{datetime(2000, 1, 1) + timedelta(days=2 * i):%Y-%m-%d}T" for i in range(n + 1)]
    calls = "".join(f"C{i},ALBA,{sites[i % 2]},{times[i]}06:00Z,{times[i]}18:00Z,,,,,\n" for i in range(n))
    moves = "".join(f"BOX1,LOAD,{times[i]}12:00Z,{sites[i % 2]},ALBA,,40HIGH,Y,KEL,\n"
                    f"BOX1,DISCHARGE,{times[i + 1]}08:00Z,{sites[(i + 1) % 2]},ALBA,,40HIGH,Y,KEL,\n" for i in range(n))
    return CALLS + calls, MOVES + moves, [f"{time}12:00:00Z" for time in times[:n]]


def rows(text):
    return list(csv.DictReader(io.StringIO(text.decode() if isinstance(text, bytes) else text)))


def simulated(folder, seed, legs=1500):
    """Gives the as-of date for what it writes."""
    folder.mkdir(exist_ok=True)
    Simulation(HARSH, seed, services=2, legs=legs, days=100).write(folder)
    return AS_OF


def send_all(client, *sheets):
    """Returns once the figures count them."""
    for sheet in sheets:
        client.send("sea", sheet)
    wait_for(lambda: client.get(OCEAN)["current"])


def serve_story(hub, inputs=STORY, as_of=STORY_AS_OF, more="", token="tester"):
    """Gives an operator's client of a hub that has reconciled the sheets in `inputs`, if any."""
    hub.configure(f"sea: {{kind: ocean, quiet: 0s, as_of: {as_of}{more}}}")
    client = Client(hub.serve(), hub.token(token))
    send_all(client, *((inputs / f"{kind}.csv").read_text() for kind in (*KINDS, "moves") if inputs))
    return client


class Tables(dict):
    """The texts of a reconciliation's files."""

    def rows(self, name, *columns):
        return [tuple(row[column] for column in columns) for row in rows(self[name])]

    @property
    def figures(self):
        """All that does not name a file or a line."""
        return self["otts"], self["legs"], self["baseline"], sorted(self.rows("exceptions", "container", "code"))


def reconcile(folder, *moves, inputs=STORY, as_of=STORY_AS_OF, flags=(), status=0, **texts):
    """Each of `moves` is a path, or a file's content. `texts` stand in for the sheets in `inputs`, or add others."""
    def path_of(name, given):
        if not isinstance(given, (str, bytes)):
            return given
        (folder / name).write_bytes(given.encode() if isinstance(given, str) else given)
        return name
    named = {**{kind: inputs / f"{kind}.csv" for kind in KINDS}, **texts}
    done = crossdock("ocean", "reconcile", *(path_of(f"moves{n}", one) for n, one in enumerate(moves)),
                     *(f"--{kind}={path_of(kind, given)}" for kind, given in named.items()),
                     "--as-of", as_of, "--out", "result", *flags, cwd=folder, status=status)
    tables = Tables({path.stem: path.read_text() for path in (folder / "result").glob("*.csv")})
    tables.err = done.err
    return tables
