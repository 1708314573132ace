"""`route`: the rules, and the forms that a document may take."""
import json
import random
import re
import subprocess
import sys
import xml.etree.ElementTree as ET
from xml.sax.saxutils import escape

import pytest

from rib import ROUTE, TOPIC, XSI, copies, document, items, line, meaning, message, routing, work_order
from support import ROOT, crossdock

COUNTS = ("published", "filtered", "refused", "dropped_lines")


@pytest.fixture
def route(tmp_path):
    def run(data, *flags, status=0):
        out = tmp_path / f"out{len(list(tmp_path.iterdir()))}"
        result = crossdock("route", "-", "-c", ROUTE / "crossdock.yaml", "--out", out, "--json", *flags,
                           stdin=data.encode() if isinstance(data, str) else data, status=status)
        assert result.err == ""
        report = json.loads(result.out)
        result.counts = tuple(report[key] for key in COUNTS)
        result.problems = report["problems"]
        result.codes = [problem["code"] for problem in result.problems]
        result.files = {path.name: (path / "stdin.xml").read_bytes() for path in sorted(out.iterdir())}
        result.copies = [copy for data in result.files.values() for copy in copies(data)]
        return result
    return run


def tree(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_samples_come_out_byte_for_byte(tmp_path):
    files = sorted(ROUTE.glob("in/*"))
    result = crossdock("route", *files, "-c", ROUTE / "crossdock.yaml", "--out", tmp_path, status=1)
    assert tree(tmp_path) == tree(ROUTE / "expected")
    assert result.out.endswith("8 published, 1 filtered, 1 refused, 2 dropped lines.\n")
    assert '1-create.xml:3: warning: wh "40": Rule 4 drops WOInDtl 5 (item 100200303) of WOIN/7001' in result.out


@pytest.mark.parametrize("encoding, declared, newline", [
    ("utf-8-sig", "UTF-8", "\r\n"), ("utf-8", "utf8", "\r"), ("utf-16", "UTF-16", "\r\n"),
    ("utf-16-be", "UTF-16BE", "\n"),
    ("latin-1", "ISO-8859-1", "\n"), ("cp1252", "windows-1252", "\r\n"), ("gb18030", "GB18030", "\n"),
    ("cp500", "IBM500", "\n"), ("utf-32", "UTF-32", "\n"), ("utf-32-le", "UTF-32LE", "\n"),
    ("utf-32-be", "UTF-32BE", "\n"), ("utf-8-sig", "ISO-8859-1", "\r\n"), ("utf-16", "ISO-10646-UCS-2", "\n"),
])
def test_any_declared_encoding_and_line_end_gives_the_same(route, encoding, declared, newline):
    text = (ROUTE / "in/2-modify.xml").read_text().replace("UTF-8", declared, 1).replace("\n", newline)
    assert route(text.encode(encoding)).files == {f"{TOPIC}2": (ROUTE / f"expected/{TOPIC}2/2-modify.xml").read_bytes()}


def test_characters_past_ffff_are_written_by_number(route):
    item = "\uffe6x" + "📦" * 600 + "\U0010fffd"
    result = route(document(message(1, [10], work_order(1, line(10, item)), name="𠀀")))
    assert [(copy.name, items(copy)) for copy in result.copies] == [("𠀀", [item])]
    assert max(result.files[f"{TOPIC}1"].decode()) == "\uffe6"


PAYLOAD = work_order(1, line(10, "é &amp; ]] &lt;"), line(20, "b"))


@pytest.mark.parametrize("data", [
    escape(PAYLOAD), f"<![CDATA[{PAYLOAD}]]>", PAYLOAD, f"\n <!-- why -->{PAYLOAD}\n",
    f"<![CDATA[{PAYLOAD[:30]}]]>{escape(PAYLOAD[30:])}",
    escape(f'\n \ufeff<?xml version="1.0" encoding="UTF-16"?>\n{PAYLOAD}'),
    escape(f"<?xml version='1.0' encoding='ISO-8859-1' standalone='yes'?>{PAYLOAD}"),
    escape(f'<?xml version="1.0" encoding="no-such"?>{PAYLOAD}'),
])
def test_every_form_of_a_payload_gives_the_same(route, data):
    result = route(document(message(1, [10, 20], data=data)))
    assert [(copy.warehouse, items(copy)) for copy in result.copies] == [("10", ["é & ]] <"]), ("20", ["b"])]


def test_an_inline_payload_keeps_the_namespaces_that_it_inherits(route):
    text = document(message(1, [10], data=work_order(1, line(10), "<x:note y:by='me'/>")))
    text = text.replace("<RibMessages", "<RibMessages xmlns='urn:rib' xmlns:x='urn:old' xmlns:y='urn:y'")
    payload = route(text.replace("<ribMessage>", "<ribMessage xmlns:x='urn:x'>")).copies[0].payload
    assert payload.find("{urn:x}note").attrib == {"{urn:y}by": "me"}
    assert payload.attrib == {f"{XSI}schemaLocation": "urn:rib http://rib.example.com/payload/xsd/WOInDesc.xsd"}


@pytest.mark.parametrize("attributes, others", [
    (f"xmlns:s='{XSI[1:-1]}' s:noNamespaceSchemaLocation='old.xsd' a='/>\"'", {"a": '/>"'}),
    ("xmlns:xsi='urn:taken' xmlns:xsi_='urn:too' xsi:a='1'", {"{urn:taken}a": "1"}),
    ("", {}),
])
def test_the_schema_is_named_once_whatever_the_root_has(route, attributes, others):
    result = route(document(message(1, [10], f"<WOInRef {attributes} />")), "--schema-url", "http://x/?a&b/")
    assert result.copies[0].payload.attrib == {f"{XSI}noNamespaceSchemaLocation": "http://x/?a&b/WOInRef.xsd", **others}


def test_without_a_schema_url_the_root_is_left_alone(tmp_path):
    (tmp_path / "a").write_text(document(message(1, [10], "<!-- hi --><WOInRef  a='1'/>")))
    crossdock("route", "a", "--facilities", "{10: x}", "--topic", "to-{instance}", "--out", ".", cwd=tmp_path)
    assert escape("<!-- hi --><WOInRef  a='1'/>") in (tmp_path / "to-x/a").read_text()


def test_a_copy_has_one_id_after_its_type(route):
    text = message(1, [10]).replace("<family>", "<id>a</id><family>").replace("</ribMessage>", "<id/></ribMessage>")
    assert [(child.tag, child.text) for child in route(document(text)).copies[0].element if "i" in child.tag[:4]] == [
        ("family", "WOIn"), ("id", "10"), ("ribmessageID", "m1")]


def test_values_are_trimmed_and_compared_without_case(route):
    text = message(1, [" fra\n", "FRA"], work_order(1, line("Fra ", kind=" w ")), kind=" INBDWOMOD ")
    assert [copy.warehouse for copy in route(document(text), "--facilities", "{fRA: 1}").copies] == ["fra"]


@pytest.mark.parametrize("text, counts, codes", [
    (message(1, [99], "<broken", kind="Other"), (0, 1, 0, 0), ["other-type"]),
    (message(1, [], "<broken").replace("<messageData>", routing(10, "S") + "<messageData>"), (0, 1, 0, 0),
     ["no-warehouse"]),
    (message(1, [10], work_order(1)), (0, 1, 0, 0), ["no-lines"]),
    (message(1, [10], work_order(1, line(20, name="WOInDtlRef"), root="WOInRef")), (0, 1, 0, 1),
     ["line-not-routed", "no-lines"]),
    (message(1, [10], work_order(1, line(10), line(10, kind="S"), "<WOInDtl/>", line(99))), (1, 0, 0, 3),
     ["other-line-type", "other-line-type", "line-not-routed"]),
    (message(1, [10, 98, 99, 98, ""]), (0, 0, 1, 0), ["unknown-facility"] * 3),
    (message(1, ["010"]), (0, 0, 1, 0), ["unknown-facility"]),
    (message(1, [10], "<PODesc/>"), (0, 0, 1, 0), ["unknown-payload"]),
    (message(1, [10]).replace("<id>", "<type>InBdWODel</type><id>"), (0, 0, 1, 0), ["repeated-element"]),
    (message(1, [10]).replace("</ribMessage>", "<messageData/></ribMessage>"), (0, 0, 1, 0), ["repeated-element"]),
])
def test_each_rule_says_what_it_stopped(route, text, counts, codes):
    result = route(document(text), status=counts[2])
    assert (result.counts, result.codes) == (counts, codes)


def test_line_types_keeps_work_on_goods_for_stores(route):
    text = document(message(1, [10], work_order(1, line(10, "a", "S"), line(10, "b", "E"))))
    assert items(route(text, "--line-types", "w,s").copies[0]) == ["a"]


@pytest.mark.parametrize("payload, cause", [
    ("", "no payload"), ("text", "Start tag expected"), (PAYLOAD[:-3], "malformed"), (PAYLOAD * 2, "Extra content"),
    ("<!DOCTYPE a [<!ENTITY e 'x'>]>" + PAYLOAD, "DTD"), (work_order(1, "<a>" * 64 + "</a>" * 64), "nested"),
    (work_order(1, "<u:a/>"), "prefix u"), (work_order(1, line("10</wh><wh>20")), "more than one wh"),
])
def test_a_bad_payload_refuses_its_message_alone(route, payload, cause):
    result = route(document(message(1, [10]), message(2, [10], payload), message(3, [10])), status=1)
    assert [copy.name for copy in result.copies] == ["m1", "m3"]
    problem, = result.problems
    assert (problem["code"], problem["line"]) == ("bad-payload", 3) and cause in problem["message"]


MANY = "".join(message(n, [10, 20], work_order(n, line(10), line(20), line(30))) for n in range(400))


@pytest.mark.parametrize("data, code, at, cause", [
    (document(MANY)[:-30], "bad-xml", 401, "malformed"),
    (document(MANY, "<a></b>"), "bad-xml", 402, "mismatch"),
    (document(MANY) * 2, "bad-xml", 403, "Extra content"),
    (document(MANY) + "\0" + document(MANY), "bad-xml", 403, "zero byte"),
    (b"<?xml version='1.0' encoding='windows-1252'?>" + "\x81".join([document(MANY)] * 2).encode("latin-1"), "bad-xml",
     403, "encoding"),
    (("\ufeff" + document(MANY, "<a>\ud800</a>")).encode("utf-16-be", "surrogatepass"), "bad-xml", 402, "encoding"),
    (document(MANY, "<a>&" + "x" * 100 + " " * 2**17 + "</a>"), "bad-xml", 402, "malformed"),
    (document(MANY, f"<batch>{message(1, [10])}</batch>"), "stray-message", 402, "directly under"),
    (document(MANY.replace("ribMessage>", "RibMessage>")), "stray-message", 2, "This RibMessage"),
    (document(MANY, "<u:a/>"), "bad-xml", 402, "prefix u"),
    (document(MANY, "<a>" * 64), "bad-xml", 402, "nested more than 64"),
    (document(MANY, "<a>é</a>").encode("latin-1"), "bad-xml", 402, "encoding"),
    (b"<?xml version='1.0' encoding='windows-1252'?>" + document(MANY, "<a>\x81</a>").encode("latin-1"), "bad-xml", 402,
     "encoding"),
    ("<?xml version='1.0' encoding='klingon'?>" + document(), "bad-xml", 1, "klingon"),
    ("\n<!DOCTYPE RibMessages SYSTEM 'rib.dtd'>" + document(MANY), "bad-xml", 2, "DTD"),
    ("wo_id,wh\n1,10\n", "bad-xml", 1, "Start tag expected"),
    (work_order(1), "not-rib-messages", 1, "WOInDesc"),
    ("", "empty-file", 0, "empty"),
    (document(MANY, message(1, [10], "x" * 2**22)), "message-too-big", 402, "max_message"),
    (document(MANY, "<a>" + "x" * 2**16 + "</a>"), "envelope-too-big", 402, "outside"),
], ids=lambda value: str(value)[-20:])
def test_a_bad_file_is_refused_whole_and_leaves_nothing(route, data, code, at, cause):
    result = route(data, status=1)
    problem, = result.problems
    assert (problem["code"], problem["line"]) == (code, at) and cause in problem["message"]
    assert (result.counts, result.files) == ((0, 0, 1, 0), {})


def test_a_file_past_max_file_is_refused(route):
    result = route(document(MANY), "--max-file", "100KB", status=1)
    assert (result.codes, result.files) == (["file-too-big"], {})


def test_a_long_list_of_problems_is_whole(route):
    result = route(document(MANY))
    assert result.counts == (800, 0, 0, 400) and [problem["line"] for problem in result.problems] == [*range(2, 402)]


def test_a_long_key_is_cut_in_each_dropped_line(route):
    result = route(document(message("é" * 5000, [10], work_order(1, line(10), line(20)), name="m")))
    assert f"of WOIN/{'é' * 47}..., since" in result.problems[0]["message"]


def test_what_stands_beside_the_messages_is_in_every_output(route):
    text = f"<RibMessages a='1'><first>1</first>{message(1, [10])}<mid/>{message(2, [20])}<last/></RibMessages>"
    for data in route(text).files.values():
        root = ET.fromstring(data)
        assert (root.attrib, [child.tag for child in root]) == ({"a": "1"}, ["first", "ribMessage", "mid", "last"])


def order_line(name, wh):
    return f"<{name}><item>{wh}</item><physical_location>{wh}</physical_location>" \
           f"<physical_location_type>W</physical_location_type></{name}>"


@pytest.mark.parametrize("rules, topic, kind, payload, shares", [
    ("order", "Orders", "POCre", f"<PODesc>{order_line('PODtl', 20)}{order_line('PODtl', 10)}</PODesc>",
     [["10"], ["20"]]),
    ("order", "Orders", "POHdrMod", "<PODesc/>", [[], []]),
    ("order", "Orders", "PODtlDel", f"<PORef>{order_line('PODtlRef', 10)}</PORef>", [["10"]]),
    ("order", "Orders", "PODel", "<PORef/>", [[], []]),
    ("woout", "WOOut", "OutBdWOCre", f"<WOOutDesc>{line(99, 'a', 'S', 'WOOutDtl')}</WOOutDesc>", [["a"], ["a"]]),
    ("woout", "WOOut", "OutBdWODel", "<WOOutRef/>", [[], []]),
    ("woout", "WOOut", "OutBdWOUnaprv", "<WOOutRef/>", [[], []]),
])
def test_the_other_built_in_rules(route, rules, topic, kind, payload, shares):
    result = route(document(message(1, [10, 20], payload, kind), message(2, [10])), "--rules", rules, status=1)
    assert [items(copy) for copy in result.copies] == shares and result.codes == ["unknown-type"]
    assert f"et{topic}FromRIBToWH1" in result.files


def test_the_manuals_own_rule_file_works(route, tmp_path):
    manual = (ROUTE.parent.parent / "docs/route.md").read_text()
    (tmp_path / "transfers.yaml").write_text("# Transfers" + manual.split("# Transfers")[1].split("```")[0])
    lines = "".join(f"<TsfDtl><item>{wh}</item><from_loc>{wh}</from_loc></TsfDtl>" for wh in (10, 20))
    result = route(document(message(1, [20], f"<TsfDesc>{lines}</TsfDesc>", "TransferCre")),
                   "--rules", tmp_path / "transfers.yaml")
    assert ([*result.files], items(result.copies[0]), result.codes) == (["transfersToWH2"], ["20"], ["line-not-routed"])


@pytest.mark.parametrize("rest, name", [
    ("payloads: {t:Ref: {}}", "t:Ref"),
    ("payloads: {Ref: {line: lines/Dtl, location: wh, without_lines: all}}", "lines/Dtl"),
    ("payloads: {Ref: {line: Dtl,\n  location: '@wh'}}", "@wh"),
    ("key: [head/no]\npayloads: {Ref: {}}", "head/no"),
    ("references: [no, t:po]\npayloads: {Ref: {}}", "t:po"),
])
def test_a_rule_file_with_a_name_that_nothing_can_match_is_refused(tmp_path, rest, name):
    (tmp_path / "own.yaml").write_text(f"types: [A]\ntopic: t\n{rest}\n")
    result = crossdock("route", "-", "--rules", "own.yaml", "--facilities", "{10: 1}", "--out", "out", cwd=tmp_path,
                       status=2)
    at = 3 + rest[:rest.index(name)].count("\n")
    assert f'own.yaml:{at}: "{name}" must be one element\'s name' in result.err


@pytest.mark.parametrize("flags, said", [
    (["--rules", "wion"], "order, woin, woout"),
    (["--facilities", "10"], "must map each warehouse"),
    (["--facilities", "{a: 1, A: 2}"], "stands twice"),
    (["--facilities", "{10: ../x}"], "cannot be a topic"),
    (["--topic", "t{instanse}"], "cannot be a topic"),
    (["missing.xml"], "No such file"),
    ([ROUTE / "in"], "is a folder"),
    ([ROUTE / f"expected/{TOPIC}1/1-create.xml"], "would both be written"),
])
def test_a_wrong_call_changes_nothing(tmp_path, flags, said):
    result = crossdock("route", ROUTE / "in/1-create.xml", "-c", ROUTE / "crossdock.yaml", "--out", tmp_path / "out",
                       *flags, status=2)
    assert said in result.err and not (tmp_path / "out").exists()


def test_an_input_is_never_replaced_by_its_output(tmp_path):
    source = tmp_path / f"{TOPIC}1/a.xml"
    source.parent.mkdir()
    source.write_text(document(message(1, [10])))
    assert "replaced" in crossdock("route", source, "-c", ROUTE / "crossdock.yaml", "--out", tmp_path, status=2).err


def noise(rng, depth=0):
    """An element that no rule knows, though it may hold names that they do."""
    text = escape("".join(rng.choices("a é€𝄞<>&\"']]\n\t", k=rng.randrange(6))))
    text += rng.choice(["", "&#13;x", "<![CDATA[<&]]>"])
    name = rng.choice(["extra", "wh", "WOInDtl", "id", "messageData"] if depth else ["extra"])
    children = "".join(noise(rng, depth + 1) for _ in range(rng.randrange(3 - depth)))
    return f"<n:{name} xmlns:n='urn:{rng.randrange(3)}' n:a='&lt;&#10;&quot;/>'>{text}{children}<!-- > --></n:{name}>"


@pytest.mark.parametrize("seed", range(5))
def test_every_line_is_published_once_or_dropped_and_the_rest_survives(route, seed):
    rng = random.Random(seed)
    sent, texts = {}, []
    for n in range(150):
        warehouses = rng.sample([10, 20, 30, 40], rng.randint(1, 3))
        lines = {f"{n}.{i}": (rng.choice([10, 20, 30, 40, 77]), rng.choice("WWws")) for i in range(rng.randrange(40))}
        parts = [line(wh, item, kind).replace("<item>", noise(rng) + "<item>") + rng.choice(["", "\n ", noise(rng)])
                 for item, (wh, kind) in lines.items()]
        payload = work_order(n, *parts)
        text = message(n, warehouses, data=rng.choice([payload, escape(payload)]))
        texts.append(text.replace("<ribmessageID>", noise(rng) + "<ribmessageID>"))
        sent[f"m{n}"] = (ET.fromstring(texts[-1]), payload, {item: wh for item, (wh, kind) in lines.items()
                                                             if wh in warehouses and kind != "s"}, [*lines])
    result = route(document(*texts))

    for copy in result.copies:
        node, payload, due, _ = sent[copy.name]
        expected = ET.fromstring(payload)
        expected.attrib = copy.payload.attrib
        for each in expected.findall("WOInDtl"):
            if str(due.get(each.findtext("item"))) != copy.warehouse:
                expected.remove(each)
        assert meaning(copy.payload) == meaning(expected)
        assert [meaning(child) for child in copy.element if child.tag not in ("id", "messageData")] == [
            meaning(child) for child in node if child.tag not in ("id", "messageData")]

    published = [item for copy in result.copies for item in items(copy)]
    dropped = [problem["message"].split("(item ")[1].split(")")[0] for problem in result.problems
               if problem["code"] != "no-lines"]
    assert sorted(published) == sorted(item for _, _, due, _ in sent.values() for item in due)
    assert sorted(published + dropped) == sorted(item for *_, lines in sent.values() for item in lines)
    assert result.counts[0::3] == (len(result.copies), len(dropped))


def test_many_messages_keep_their_order_across_the_cores(tmp_path):
    many = subprocess.run([sys.executable, ROOT / "bench/route/generate.py", "1500"], capture_output=True).stdout
    facilities = json.dumps({wh: 1 for wh in range(10, 90, 10)})
    report = json.loads(
        crossdock("route", "-", "--facilities", facilities, "--out", tmp_path, "--json", stdin=many).out)
    published, = tmp_path.glob("*/stdin.xml")
    numbers = [int(number) for number in re.findall(r"\|(\d+)</ribmessageID>", published.read_text())]
    lines = [problem["line"] for problem in report["problems"]]
    assert numbers == sorted(numbers) and lines == sorted(lines) and len(numbers) == report["published"]
    assert len(set(numbers)) + report["filtered"] == 1500
