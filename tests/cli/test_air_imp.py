"""Reading Cargo-IMP: FHL messages, and airlines' replies."""
import json

import pytest

from manifests import AIR
from support import crossdock

HEADING = "FHL/4\nMBI/020-12345675FRAJFK/T3K42.5\n"
HOUSE = "HBS/H1/FRAJFK/3/K42.5//PUMP PARTS\n"


def convert(text):
    out = crossdock("convert", "-", "--layout", "air", "--to", "jsonl", stdin=text.encode()).out
    return [json.loads(line) for line in out.splitlines()]


def check(text, *flags, status=0):
    data = text if isinstance(text, bytes) else text.encode()
    return json.loads(crossdock("air", "check", "-", "--json", *flags, stdin=data, status=status).out)


def pick(record, *fields):
    return tuple(record[field] for field in fields)


def test_the_samples_are_complete_as_they_stand():
    report = json.loads(crossdock("air", "check", *AIR.glob("fhl?/*"), "--json").out)
    assert report["houses"] == {"complete": 5, "incomplete": 0, "rejected": 0}
    assert report["problems"] == []


def test_a_greeting_above_a_message_is_reported_and_hides_nothing():
    report = check("Dear all,\n\n" + HEADING + HOUSE, status=1)
    assert [pick(problem, "line", "code") for problem in report["problems"]] == [(1, "fhl-syntax")]
    assert report["houses"]["complete"] == 1
    assert check("Houses for\nFHL\n" + (AIR / "manifest.txt").read_text())["houses"]["complete"] == 5


def test_both_versions_give_the_same_records():
    four, five = (convert((AIR / folder / "020-41736520_RF26001.fhl").read_text()) for folder in ("fhl4", "fhl5"))
    assert four == five
    assert [record["RecordType"] for record in four] == ["MAN", "GDS", "PRT", "PRT", "OCI", "OCI"]
    assert "TYPE KP-40 PACKED" in four[1]["FullDescription"]
    assert pick(four[3], "PartyType", "State", "PostalCode", "Phone") == ("CO", "NY", "12207", "15185550100")


def test_everything_optional_at_once():
    man, gds, shipper, *customs = convert(
        "\x01QK FRAFFXX JFKFFXX\nORDFFXX\n.HDQFMXX 140412\n\x02FHL/5\nMBI/020-12345675FRAJFK/T3K42.5\n"
        "HBS/h1/FRABOS/3/L42.50/12/PUMP PARTS AND OTHER THINGS\n/EAW/SPX\nTXT/SEALS\n/GASKETS\n"
        "HTS/841391\n/841392\nHTS/841393\nOCI///D/UN1001\n///D/UN1002\n"
        "SHP\nNAM/ALPHA\n/GMBH\nADR/RINGSTR 1\n/HALL 2\nLOC/MAINZ\n/DE//FX/111/TE/222/TE/333\n"
        "CVD/USD/PP/NVD/1830.00/XXX\n\x03\nNNNN\n")
    assert pick(man, "HouseAirWayBill", "AirportArrival", "WeightCode", "CurrencyCode") == ("H1", "BOS", "L", "USD")
    assert man["DescriptionOfGoods"] == "PUMP PARTS AND OTHER THINGS"
    assert pick(gds, "Pieces", "Weight", "Value", "TariffCode", "FullDescription") == (
        "3", "42.50", "1830.00", "841391", "SEALS GASKETS")
    assert pick(shipper, "PartyName", "Address1", "PostalCode", "Phone") == (
        "ALPHA GMBH", "RINGSTR 1 HALL 2", "", "222")
    assert [record["Value"] for record in customs] == ["UN1001", "UN1002"]


@pytest.mark.parametrize("lines, name, street", [
    ("CNE/BETA  INC \n/2 ELM ST\n", "BETA  INC", "2 ELM ST"),
    ("CNE\n/BETA\n/2 ELM ST\n", "BETA", "2 ELM ST"),
    ("CNE/BETA\n/2 ELM ST\n/SUITE 4\n", "BETA", "2 ELM ST SUITE 4"),
    ("CNE/BETA\n/INC\n/2 ELM ST\n/SUITE 4\n", "BETA INC", "2 ELM ST SUITE 4"),
])
def test_parties_without_tags(lines, name, street):
    party = convert(HEADING + HOUSE + lines + "/ALBANY/NY\n/US\n")[2]
    assert pick(party, "PartyName", "Address1", "City", "State", "Country") == (name, street, "ALBANY", "NY", "US")


def test_several_houses_and_messages_and_one_bad_house():
    text = HEADING + HOUSE + "HBS/H2/FRAJFK/0/K1//X\nHBS/H3/FRAJFK/1/K1//X\nQK FRAFFXX\n.HDQFMXX\n"
    report = check(text + HEADING.replace("12345675", "12345686") + HOUSE, status=1)
    assert report["houses"] == {"complete": 3, "incomplete": 0, "rejected": 1}
    assert [pick(problem, "line", "field", "value") for problem in report["problems"]] == [(4, "Pieces", "0")]


@pytest.mark.parametrize("text, line, field", [
    (HEADING.replace("/4", "/2") + HOUSE, 1, "FHL"),
    ("FHL/4\n" + HOUSE, 2, "MBI"),
    ("FHL/4\n", 1, "MBI"),
    (HEADING, 2, "MBI"),
    (HEADING + "HBS/H1/T3K42.5/PUMPS\n", 3, "HBS"),
    (HEADING + HOUSE.replace("H1", "../H1"), 3, "HBS"),
    (HEADING + HOUSE.replace("K42.5", "42.5"), 3, "Weight"),
    (HEADING + HOUSE.replace("JFK", "J7K"), 3, "AirportArrival"),
    (HEADING + HOUSE + "ZZZ/WHAT\n", 4, ""),
    (HEADING + HOUSE + "SHP/ALPHA\n/RINGSTR 1\n", 4, "Country"),
    (HEADING + HOUSE + "SHP\nNAM/ALPHA\nLOC/MAINZ\n/DE\n", 4, "Address1"),
])
def test_a_wrong_line_is_named(text, line, field):
    report = check(text, status=1)
    assert report["houses"]["complete"] == 0
    assert pick(report["problems"][0], "line", "field") == (line, field)


def test_bytes_that_are_not_utf8_need_their_encoding():
    text = (HEADING + HOUSE + "TXT/GRÖSSE\n").encode("latin-1")
    problem, = check(text, status=1)["problems"]
    assert problem["line"] == 4 and "`encoding`" in problem["message"]
    assert check(text, "--encoding", "latin1")["houses"]["complete"] == 1


def test_the_sample_replies():
    report = json.loads(crossdock("air", "check", AIR / "reply.fma", AIR / "reply.fna", "--json").out)
    assert report["replies"] == [
        {"key": "020-41736520_RF26001", "status": "received", "text": "FHL RECEIVED"},
        {"key": "016-08254175_RF26005", "status": "rejected",
         "text": "CONSIGNEE TELEPHONE NUMBER MISSING CORRECT AND SEND AGAIN"},
    ]


@pytest.mark.parametrize("space", [" ", "\u00a0"])
def test_a_reply_may_name_its_house_in_its_text(space):
    reply, = check("FMA\nACK/TAKEN\n/HBS H1 FRAJFK\n".replace(" ", space) + HEADING)["replies"]
    assert pick(reply, "key", "text") == ("020-12345675_H1", "TAKEN HBS H1 FRAJFK")


def test_a_reply_that_quotes_no_master_is_an_error_that_keeps_its_text():
    problem, = check("FNA\nACK/NO SUCH FLIGHT\nFFM/8\n1/LH400/12MAR/FRA\n", status=1)["problems"]
    assert pick(problem, "code", "value") == ("reply-without-house", "NO SUCH FLIGHT")


@pytest.mark.parametrize("quoted", [HEADING, "FWB/16\n020-12345675FRAJFK/T3K42.5\n"])
def test_a_reply_may_be_about_a_master(quoted):
    report = check("FNA\nACK/INVALID WEIGHT IN HBS LINE\n" + quoted + HEADING + HOUSE)
    assert report["replies"] == [{"key": "020-12345675", "status": "rejected", "text": "INVALID WEIGHT IN HBS LINE"}]
    assert report["houses"]["complete"] == 1


def test_a_header_may_say_that_its_message_is_a_possible_duplicate():
    header = "QK FRAFFXX\n.HDQFMXX 140412\nPDM\n"
    report = check(header + HEADING + HOUSE + header + "FMA\nACK/FINE\n" + header + HEADING + HOUSE)
    assert (report["houses"]["complete"], len(report["replies"]), report["problems"]) == (1, 1, [])


def test_a_master_that_looks_wrong_only_warns():
    report = check(HEADING.replace("020-12345675", "000-12345670") + HOUSE + HOUSE.replace("H1", "H2"))
    assert report["houses"]["complete"] == 2
    assert [pick(problem, "line", "severity", "code") for problem in report["problems"]] == [
        (2, "warning", "unknown-prefix"), (2, "warning", "check-digit")]


def test_a_summary_list_may_give_parties_for_its_last_house_alone():
    records = convert(HEADING + HOUSE + "OCI/GB/ISS/RA/001-01\n///ED/0127\n//DNR/D/UN1001 UN1002\n"
                      "HBS/0002/FRAJFK/1/K10783.00/0/BOLTS\nCNE/BETA (US) INC\n/2 ELM ST\n/ALBANY/13\n/US//FAX/1")
    assert [pick(record, "HouseAirWayBill", "RecordType") for record in records] == [
        ("H1", "MAN"), ("H1", "GDS"), *[("H1", "OCI")] * 3, ("0002", "MAN"), ("0002", "GDS"), ("0002", "PRT")]
    assert pick(records[-1], "PartyName", "State", "Phone") == ("BETA (US) INC", "13", "")


def test_padding_does_not_split_a_word_that_a_full_line_cut():
    text = HEADING + HOUSE + "TXT/" + "A" * 65 + "\n/B\n/C\n"
    for lines in (text, text.replace("\n", "   \n")):
        assert convert(lines)[1]["FullDescription"] == "A" * 65 + "B C"


def test_a_replys_text_may_go_on_without_slashes():
    reply, = check("FNA\nACK/NOT YOURS\nTASK 7/12\nQK FRAFFXX\n.HDQFMXX\n" + HEADING + HOUSE)["replies"]
    assert reply == {"key": "020-12345675_H1", "status": "rejected", "text": "NOT YOURS TASK 7/12"}


REPLY = "FNA\nACK/NO\n" + HEADING + HOUSE
BAD = "FHL/3\n" + HOUSE


@pytest.mark.parametrize("text, errors", [(REPLY + HEADING + HOUSE, 0), (HEADING + HOUSE + REPLY, 0),
                                          (REPLY + "NNNN\nQK FRAFFXX\n.HDQFMXX\n" + HEADING + HOUSE, 0),
                                          (BAD + REPLY + HEADING + HOUSE, 2)])
def test_a_file_may_hold_both_replies_and_fhls(text, errors):
    report = check(text, status=min(errors, 1))
    assert (report["houses"]["complete"], len(report["replies"]), len(report["problems"])) == (1, 1, errors)


def test_convert_says_that_a_reply_has_no_records():
    assert "airline's reply" in crossdock("convert", AIR / "reply.fna", "--to", "jsonl", status=1).err


@pytest.mark.parametrize("start, encoding", [("\ufeff", "windows-1252"), ("", "UTF-16"), ("", "IBM037")])
def test_the_encoding_of_manifests_does_not_garble_a_reply(start, encoding):
    assert check(start + REPLY, "--encoding", encoding)["replies"][0]["status"] == "rejected"


@pytest.mark.parametrize("flags, code", [(["--max-record", "100"], "record-too-long"),
                                         (["--max-errors", "29"], "too-many-errors")])
def test_a_file_past_a_limit_is_refused_whole(flags, code):
    report = check(REPLY + HEADING + HOUSE + HOUSE.replace("H1", "H2") + "XXX/1\n" * 30, *flags, status=1)
    assert report["problems"][0]["line"] == 9
    assert code in [problem["code"] for problem in report["problems"]]
    assert report["houses"]["complete"] == 0 and "replies" not in report


@pytest.mark.parametrize("end", ["NNNN\n", "\x03\n", "\x03\x04\n\x01QK FRAFFXX\n.HDQFMXX\n\x02", "FHL/4\n",
                                 "FFM/8\n", HOUSE])
def test_an_fhl_after_a_reply_that_quotes_no_master_is_its_own_message(end):
    report = check("FNA\nACK/NO\n" + end + HEADING + HOUSE, status=1)
    assert report["houses"]["complete"] == 1 and "replies" not in report
    assert [pick(problem, "line", "code") for problem in report["problems"]] == [(1, "reply-without-house")]


def test_a_whole_fhl_straight_after_a_reply_is_its_quotation_with_a_warning():
    report = check(REPLY + "TXT/SEALS\n")
    assert (report["houses"]["complete"], len(report["replies"])) == (0, 1)
    assert [pick(problem, "line", "code") for problem in report["problems"]] == [(3, "reply-quotes-fhl")]
