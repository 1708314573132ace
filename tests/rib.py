"""Writing RIB documents for tests, and reading what comes out by its meaning."""
import xml.etree.ElementTree as ET
from collections import namedtuple
from xml.sax.saxutils import escape

from support import EXAMPLES

ROUTE = EXAMPLES / "route"
TOPIC = "etWOInFromRIBToWH"
XSI = "{http://www.w3.org/2001/XMLSchema-instance}"


def line(wh, item="1", kind="W", name="WOInDtl"):
    return f"<{name}><wh>{wh}</wh><item>{item}</item><loc_type>{kind}</loc_type></{name}>"


def work_order(number, *lines, root="WOInDesc"):
    return f"<{root}><wo_id>{number}</wo_id><order_no>PO{number}</order_no>{''.join(lines)}</{root}>"


def routing(wh, kind="W"):
    return f"<routingInfo><value>{wh}</value><detail><dtl_value>{kind}</dtl_value></detail></routingInfo>"


def message(number, warehouses, payload=None, kind="InBdWOCre", name=None, ids=True, data=None):
    """By default it has a line for each of its warehouses."""
    payload = work_order(number, *map(line, warehouses)) if payload is None else payload
    return (f"<ribMessage><family>WOIn</family><type>{kind}</type>{f'<id>{number}</id>' if ids else ''}"
            f"<ribmessageID>{name or f'm{number}'}</ribmessageID>{''.join(map(routing, warehouses))}"
            f"<messageData>{escape(payload) if data is None else data}</messageData></ribMessage>\n")


def document(*messages):
    return f"<RibMessages>\n{''.join(messages)}</RibMessages>\n"


Copy = namedtuple("Copy", "name warehouse payload element")


def copies(data):
    """The messages of an output."""
    return [Copy(node.findtext("{*}ribmessageID"), node.findtext("{*}id"),
                 ET.fromstring(node.findtext("{*}messageData")), node)
            for node in ET.fromstring(data).findall("{*}ribMessage")]


def items(copy):
    return [item.text for item in copy.payload.findall("*/{*}item")]


def meaning(element):
    """Without prefixes, quoting and indentation."""
    return (element.tag, element.attrib, (element.text or "").strip(),
            [(meaning(child), (child.tail or "").strip()) for child in element])
