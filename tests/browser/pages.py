"""Debian's Chromium, driven by what a person reads. Every step waits until it can be taken."""
import base64
import os
import re
import shutil

from selenium import webdriver
from selenium.common import exceptions
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.keys import Keys

from hubs import PASSWORD
from servers import wait_for

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--window-size=1280,900",
         "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
NOT_YET = (exceptions.StaleElementReferenceException, exceptions.ElementClickInterceptedException,
           exceptions.ElementNotInteractableException)
PATIENCE = 30

# The first match in the open dialog, or else the page. With `near`, the one that has that text closest around it.
FIND = """
const [selector, name, near] = arguments;
const nameOf = (e) => (e.ariaLabel ?? e.labels?.[0]?.innerText ?? e.innerText).replace(/\\s+/g, " ").trim();
const distance = (e) => !e ? Infinity : e.innerText.includes(near) ? 0 : 1 + distance(e.parentElement);
return [...(document.querySelector("dialog[open]") ?? document).querySelectorAll(selector)]
    .filter((e) => e.checkVisibility() && !e.disabled && e.ariaBusy !== "true" && nameOf(e) === name)
    .filter((e) => distance(e) < Infinity).sort((a, b) => distance(a) - distance(b))[0];
"""


def start_browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium-headless-shell")
    for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


class Page:
    def __init__(self, driver):
        self.driver, self.origin, self.clicks = driver, None, 0
        self.refusals = {401}  # Statuses of the API that the test expects. The browser logs each as an error.
        self.command("Emulation.setTimezoneOverride", timezoneId="UTC")

    def command(self, name, /, **parameters):
        """Of the DevTools protocol."""
        return self.driver.execute_cdp_cmd(name, parameters)

    def script(self, source, *arguments):
        return self.driver.execute_script(source, *arguments)

    def open(self, node, address="/"):
        self.origin = f"http://127.0.0.1:{node.port}"
        self.go(address)

    def go(self, address):
        self.driver.get(f"{self.origin}/#{address}")

    def sign_in(self, node, name, address="/", password=PASSWORD):
        self.open(node, address)
        self.fill("Name", name)
        self.fill("Password", password + Keys.ENTER)
        self.find("button", "Sign out")

    @property
    def address(self):
        return self.driver.current_url.partition("#")[2]

    def text(self, selector="body"):
        return " ".join(" ".join(self.texts(selector)).split())

    def texts(self, selector):
        return self.script("return [...document.querySelectorAll(arguments[0])].map((e) => e.innerText)", selector)

    def until(self, condition, what):
        def attempt():
            try:
                return condition()
            except NOT_YET:
                return None
        try:
            return wait_for(attempt, what, PATIENCE)
        except AssertionError as failure:
            raise AssertionError(f"{failure}; {self.address} says: {self.text()}") from None

    def see(self, *texts, within="body"):
        """Each is text or a compiled pattern."""
        patterns = [re.escape(text) if isinstance(text, str) else text for text in texts]
        self.until(lambda: all(re.search(pattern, self.text(within)) for pattern in patterns), texts)

    def see_no(self, text, within="body"):
        self.until(lambda: text not in self.text(within), f"{text} to go")

    def find(self, selector, name, near="", then=lambda element: None):
        def attempt():
            element = self.script(FIND, selector, name, near)
            if element:
                then(element)
            return element
        return self.until(attempt, f"{name!r} ({selector})")

    def click(self, name, near=""):
        self.find("a, button, summary, input", name, near, lambda element: element.click())
        self.clicks += 1

    def fill(self, label, text):
        self.find("input, textarea", label, then=lambda e: e.send_keys(Keys.CONTROL, "a", Keys.NULL, Keys.DELETE, text))

    def choose(self, label, option):
        self.find("select", label, then=lambda element: element.send_keys(option))

    def press(self, *keys):
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()

    def upload(self, path):
        self.until(lambda: self.driver.find_elements("css selector", "[type=file]"), "a file")[0].send_keys(str(path))

    def download(self, name, near=""):
        """The bytes behind a link."""
        fetch = "return fetch(arguments[0].href).then((r) => r.arrayBuffer()).then((b) => [...new Uint8Array(b)])"
        return bytes(self.script(fetch, self.find("a[download]", name, near)))

    def screenshot(self, path, dark=False):
        scheme = {"name": "prefers-color-scheme", "value": "dark" if dark else "light"}
        self.command("Emulation.setEmulatedMedia", features=[scheme])
        path.write_bytes(base64.b64decode(self.command("Page.captureScreenshot", captureBeyondViewport=True)["data"]))

    def close(self):
        """Gives the errors of the browser's console, which include all that broke the content security policy."""
        logged = [entry["message"] for entry in self.driver.get_log("browser")]
        self.driver.get("about:blank")
        self.command("Network.clearBrowserCookies")
        self.driver.get_log("browser")
        expected = rf"/api/v1/\S* - Failed to load resource: .* status of ({'|'.join(map(str, self.refusals))}) "
        return [message for message in logged if not re.search(expected, message)]
