"""Partners in the console: their users and tokens, their endpoints, and giving them records."""
import json

from client import Client
from manifests import house
from servers import wait_for

AIR = "air: {kind: air, to: out, quiet: 0s}"


def test_an_admin_makes_a_partners_token_gives_it_records_and_finds_its_endpoint(hub, page):
    partners = {f"agent{n}": {"flows": {"air": {"report_to": f"reports/{n}"}}} for n in range(40)}
    hub.configure(AIR, top=f"partners: {json.dumps(partners)}")
    hub("pause", "air", "--partner", "agent7")
    hub.user("ana", "admin")
    node = hub.serve()
    page.sign_in(node, "ana", "/admin/tokens")
    page.click("Make a token")
    page.fill("Name", "erp")
    page.choose("Role", "partner")
    page.fill("Partner", "agent7")
    page.click("Make")
    agent = Client(node, page.find("input", "Token").get_attribute("value"))
    page.click("Done")
    page.see("agent7", "As configured", within="table")

    Client(node, hub.token("agent1", "partner")).send("air", house("H1") + house("H2"))
    agent.send("air", house("H1") + house("H2"))
    page.go(f"/cases/{hub.cases()[0]['id']}")
    page.see("belongs to agent1", "Give to agent7")
    page.click("1 other case has this cause.")
    page.see("Give all to")
    page.click("Give all to agent7")
    page.click("Give")
    wait_for(lambda: hub.counts("air") == {"done": 4})

    wait_for(lambda: hub.json("deliveries", "list", "--partner", "agent7"))
    del partners["agent7"]
    hub.configure(AIR, top=f"partners: {json.dumps(partners)}")
    node.reload()
    page.go("/flows/air")
    page.see("30 of 41 endpoints")
    page.click("Move")
    page.see("No such destination is left for agent7.")
    page.choose("Whose", "agent9")
    page.see("agent9 will get what was meant for agent7.")
    page.click("Move")
    wait_for(lambda: hub.files("reports/9"))

    page.fill("Find a partner or an address", "agent39")
    page.see("1 endpoint fits", "reports/39")
    page.click("Try or send a file")
    page.choose("From", "agent1")
    page.upload(hub.drop("theirs.txt", house("H1")))
    page.see("It holds 1 message")
    page.click("Send to air as agent1")
    page.see("agent1", "1 of its 1 message could not be used.")
