"""OAuth 2 and client certificates, at HTTP endpoints of either direction."""
from partner_get import GuardedDocument
from partner_post import GuardedPost
from partners import each
from servers import wait_for

guarded = each([GuardedDocument, GuardedPost])


@guarded
def test_a_token_is_kept_until_it_gets_401_or_expires(partner, hub):
    def pass_one():
        before = len(partner.arrived())
        if partner.role == "from":
            partner.status, partner.body = 200, b"x" * (before + 1)
        else:
            partner.send({str(before): b"x"})
        wait_for(lambda: len(partner.arrived()) > before)
        return partner.guard.granted

    partner.configure()
    hub.serve()
    assert [pass_one(), pass_one()] == [1, 1]
    partner.guard.lifetime, partner.revoked = "0.000001", 1
    renewed = pass_one()
    pass_one()  # A poll that is under way may have been counted already.
    assert 1 < renewed < pass_one() and hub.sql("SELECT text FROM alerts") == []


@guarded
def test_a_missing_or_unreadable_client_certificate_is_named(partner, hub):
    partner.configure(oauth=None, cert_file=None, key_file=None)
    assert "`cert_file`" in hub("check", "--connect", status=2).out
    partner.configure(key_file="password")
    assert "`key_file`" in hub("check", "--connect", status=2).out
