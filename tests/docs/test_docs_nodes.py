"""Two nodes behind HTTPS, from the blocks of docs/install.md, with a real nginx and a real PostgreSQL."""
import json
import subprocess
from contextlib import ExitStack, closing

from certificates import Certificate
from hubs import PASSWORD
from machine import Machine, other_hosts
from manual import PAGES
from servers import free_port, wait_for, wait_to_listen

PAGE = PAGES["docs/install.md"]


def start_nginx(machine, port, stack):
    site, = (machine.localise(block.text) for block in PAGE.blocks if block.language == "nginx")
    site = site.replace("listen 443", f"listen 127.0.0.1:{port}")
    assert ".example.com:" not in site and "listen 127.0.0.1" in site and other_hosts(site) == {"crossdock;"}
    (machine.root / "etc/nginx/tls").mkdir(parents=True)
    certificate = Certificate(machine.root / "etc/nginx/tls", "fullchain")
    certificate.key.rename(certificate.key.with_name("key.pem"))
    folders = "".join(f"{name}_temp_path tmp;" for name in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (machine.root / "nginx.conf").write_text(
        f"daemon off; master_process off; pid nginx.pid; events {{}} http {{access_log off; {folders}\n{site}}}")
    nginx = stack.enter_context(
        subprocess.Popen(["/usr/sbin/nginx", "-p", machine.root, "-c", "nginx.conf", "-e", "stderr"]))
    stack.callback(nginx.terminate)
    wait_to_listen(nginx, port)
    return certificate.cert


def test_either_node_can_stop(postgres, tmp_path):
    port, database = free_port(), postgres.new_database()
    address = f"https://127.0.0.1:{port}"
    with ExitStack() as stack:
        first, second = nodes = [stack.enter_context(closing(Machine(tmp_path / name))) for name in "ab"]
        for node in nodes:
            node.install_package()
            node.words = {"postgresql://crossdock@db.example.com/crossdock": database,
                          "https://hub.example.com": address,
                          "node1.example.com:8080": f"127.0.0.1:{first.port}",
                          "node2.example.com:8080": f"127.0.0.1:{second.port}"}
        shared = first.root / "var/lib/crossdock"
        (second.root / "var/lib/crossdock").rename(second.root / "hidden")
        (second.root / "var/lib/crossdock").symlink_to(shared)
        for node in nodes:
            node.follow(PAGE)
        first("crossdock user add admin --role admin")
        curl = (f"curl -sS --fail-with-body --cacert {start_nginx(first, port, stack)} -b jar -c jar "
                f"-H 'Origin: {address}' -H 'Content-Type: application/json' {address}")

        def call(path, more=""):
            return json.loads(first.shell(f"{curl}{path} {more}").out)
        call("/api/v1/session", f"""-d '{json.dumps({"name": "admin", "password": PASSWORD})}'""")
        assert [call("/api/v1/session")["name"] for _ in nodes] == ["admin", "admin"]

        first.close()
        assert [call("/healthz") for _ in nodes] == [{"status": "ok"}] * 2
        manifest = (first.root / "checkout/examples/air/manifest.txt").read_text()
        (first.cwd / "big.txt").write_text(manifest + "\n" * 2_000_000)
        assert call("/api/v1/flows/manifests/arrivals", "--data-binary @big.txt")["repeated"] is False
        wait_for(lambda: "5 done" in second("crossdock status"), "the other node to do the work")
