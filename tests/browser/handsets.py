"""A driver's phone: Chromium with a small screen, and a signal that a test can spoil."""
import http.client
import threading
import time
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from xml.etree import ElementTree

from selenium import webdriver

from devices import SITE
from hubs import PASSWORD
from pages import Page

SILENCE = object()


def nak(code, text="Not now."):
    return lambda request: (f"<{request.tag} ID='{request.get('ID')}'><RESULT>NAK</RESULT>"
                            f"<ERROR CODE='{code}'>{text}</ERROR></{request.tag}>")


class Relay(BaseHTTPRequestHandler):
    def relay(self):
        signal = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = ElementTree.fromstring(body) if self.path == "/epod" else None
        instead = None if request is None else signal.instead.get(request.tag)
        if signal.down or instead is SILENCE:
            return
        if instead:
            return self.reply(200, [], instead(request).encode())
        with closing(http.client.HTTPConnection("127.0.0.1", signal.hub_port, timeout=60)) as connection:
            headers = {name: value for name, value in self.headers.items() if name != "If-None-Match"}
            connection.request(self.command, self.path, body, headers)
            response = connection.getresponse()
            answer = signal.edits.get(self.path, bytes)(response.read())
        if request is not None:
            signal.passed.append(request)
        self.reply(response.status, response.getheaders(), answer)

    do_GET = do_POST = do_PUT = relay

    def reply(self, status, headers, body):
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in {**dict(headers), "Content-Length": len(body), "Connection": "close"}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass


class Signal(ThreadingHTTPServer):
    """Stands between the phone and the hub. Its port is new, so the phone starts with nothing stored."""

    def __init__(self, node):
        super().__init__(("127.0.0.1", 0), Relay)
        self.hub_port, self.down = node.port, False
        self.instead = {}  # By a message's root: SILENCE, or what makes its answer. The hub does not see it.
        self.edits = {}  # By path: what changes the hub's answer.
        self.passed = []
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def sent(self, root, *fields):
        return [tuple(map(request.findtext, fields)) for request in self.passed if request.tag == root]


class Handset(Page):
    def __init__(self, driver, node):
        super().__init__(driver)
        self.signal, self.finger_time = Signal(node), 0
        self.origin = f"http://127.0.0.1:{self.signal.server_port}"
        self.resize(390, 760)
        self.command("Network.enable")
        self.command("Browser.grantPermissions", origin=self.origin, permissions=["geolocation"])
        self.command("Emulation.setGeolocationOverride", latitude=52.5, longitude=-1.25, accuracy=5)

    def resize(self, width, height):
        self.command("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1,
                     mobile=True)

    def go(self, address=""):
        self.driver.get(f"{self.origin}/driver/#{address}")

    def sign_on(self, user="driver1"):
        self.go(f"site={SITE}&user={user}")
        self.until(lambda: self.find("input", "User").get_property("value") == user, "the form to be filled in")
        self.fill("Password", PASSWORD)
        self.click("Sign on")
        self.see(f"{user} · {SITE}", "Last heard")

    def set_online(self, online):
        self.signal.down = not online
        self.command("Network.emulateNetworkConditions", offline=not online, latency=0, downloadThroughput=-1,
                     uploadThroughput=-1)

    def wake(self):
        """Coming back to the app starts a round, so a test need not wait for the timer."""
        self.script("document.dispatchEvent(new Event('visibilitychange'))")

    def await_worker(self):
        self.until(lambda: self.script("return !!navigator.serviceWorker.controller"), "the service worker")

    def await_saved(self):
        """IndexedDB runs transactions in order."""
        self.script("""return new Promise((done) => { indexedDB.open("crossdock-driver").onsuccess = (event) => {
            event.target.result.transaction("kept").objectStore("kept").count().onsuccess = () => done(); }; })""")

    def restart_with(self, values):
        """They replace what the app, which must be idle, has stored. A book's drafts and changes become maps."""
        self.script("""return new Promise((done) => { indexedDB.open("crossdock-driver").onsuccess = (event) => {
            const transaction = event.target.result.transaction("kept", "readwrite");
            for (const [key, value] of Object.entries(arguments[0])) {
                for (const map of value.drafts ? ["drafts", "changes"] : []) {
                    value[map] = new Map(Object.entries(value[map]));
                }
                transaction.objectStore("kept").put(value.bytes ? new Uint8Array(value.bytes).buffer : value, key);
            }
            transaction.oncomplete = () => done(); }; })""", values)
        self.driver.refresh()

    def reload(self):
        self.await_saved()
        self.driver.refresh()

    def see_queue(self, label):
        self.find("a", label)

    def see_tab(self, name):
        self.see(name, within="[aria-current=true]")

    def told(self, *texts):
        self.see(*texts, within="dialog")
        self.click("OK")

    def read_news(self, *texts):
        self.see("The office changed your jobs", *texts, within=".news")
        self.click("OK")
        self.see_no("The office changed your jobs")

    def see_job(self, name, *texts):
        self.see(*texts, within=f"[aria-label='{name}']")

    def open_jobs(self):
        return self.texts("a.job:not(.over) h3")

    def double_tap(self, name, between=lambda: None):
        """The taps are dated 0.2 s apart, however long `between` waits for the first to take effect."""
        point = self.script("""arguments[0].scrollIntoView({block: "nearest"});
            const {x, y, width, height} = arguments[0].getBoundingClientRect();
            return {x: x + width / 2, y: y + height / 2}""", self.find("a, button", name))
        self.finger_time = max(self.finger_time + 1, time.time())
        self.tap(point)
        between()
        self.finger_time += 0.2
        self.tap(point)

    def tap(self, point):
        self.command("Input.dispatchTouchEvent", type="touchStart", touchPoints=[point], timestamp=self.finger_time)
        self.command("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[], timestamp=self.finger_time + 0.05)

    def start(self, name):
        self.click(name)
        self.click("Start job")

    def show_barcode(self, barcode):
        """Chromium on Linux reads no barcodes and has no camera, so this stands in for both."""
        self.script("""const canvas = document.createElement("canvas"), pen = canvas.getContext("2d");
            setInterval(() => pen.fillRect(0, 0, 9, 9), 50);
            navigator.mediaDevices.getUserMedia = async () => window.camera = canvas.captureStream();
            window.BarcodeDetector = function () { this.detect = async () => [{rawValue: barcode}]; };
            const barcode = arguments[0];""", barcode)

    def add_photo(self, path):
        self.upload(path)
        self.find("button", "Photo 1")

    def sign(self, name):
        self.fill("Signed by", name)
        pad = self.find("canvas", "Signature")
        self.script("arguments[0].scrollIntoView()", pad)
        pen = webdriver.ActionChains(self.driver, duration=0).move_to_element_with_offset(pad, -90, 20).click_and_hold()
        for step in [(25, -70), (10, 80), (25, -45), (15, 35), (30, -30), (70, 10)]:
            pen.move_by_offset(*step)
        pen.release().perform()
        self.find("button", "Clear the signature")

    def close(self):
        """A request that found no signal is no error."""
        errors = [error for error in super().close() if "net::ERR_" not in error and "/epod/photos/" not in error]
        self.set_online(True)
        self.command("Emulation.clearDeviceMetricsOverride")
        self.signal.shutdown()
        self.signal.server_close()
        return errors
