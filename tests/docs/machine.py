"""A reader's machine, in a folder: a checkout, the package's files, and stand-ins for sudo and systemd."""
import re
import shlex
import shutil
import subprocess
from urllib.parse import urlsplit

from hubs import PASSWORD
from manual import Step, file_name, is_as_shown, steps
from servers import free_port, wait_for
from support import ENVIRONMENT, EXAMPLES, PROGRAM, ROOT
from terminal import run_at_terminal

# A program that is in neither set fails the test, so that nothing is run, or passed over, unawares.
RUN = {"crossdock", "cat", "cd", "cp", "curl", "diff", "export", "head", "ls", "mkdir", "printf", "sed", "systemctl"}
# These build the project, change the system or need another machine.
NOT_RUN = {"make", "cmake", "ctest", "apt", "createdb", "createuser", "install", "useradd", "sftp", "ssh-keygen",
           "ssh-keyscan"}


def programs(command):
    words = shlex.shlex(command.replace("\\\n", " "), posix=True, punctuation_chars=True)
    words.whitespace_split = True
    found, is_first = [], True
    for word in words:
        if word in ("|", "&&", "||", ";", "("):
            is_first = True
        elif is_first and not re.match(r"\w+=", word):
            found.append(word)
            is_first = False
    return found


def other_hosts(text):
    return {urlsplit(url).hostname for url in re.findall(r"\b(?:ftp|sftp|imap|smtp|http|stomp|postgres)\w*://[^\s\"']+",
                                                         re.sub(r"(^|\s)#.*", "", text))} - {"127.0.0.1"}


class Machine:
    def __init__(self, folder, program=PROGRAM):
        self.root, self.cwd, self.port = folder, folder / "checkout", free_port()
        self.env = {**ENVIRONMENT, "HOME": str(folder), "PATH": f"{program.parent}:/usr/bin:/bin", "no_proxy": "*"}
        self.words, self.server = {}, None
        shutil.copytree(EXAMPLES, self.cwd / "examples")
        (folder / "tmp").mkdir()

    def localise(self, text):
        """Moves the system's folders into this one, and puts `words` in place of the manual's own."""
        for theirs, ours in self.words.items():
            text = re.sub(rf"(?<![\w-]){re.escape(theirs)}(?![\w-])", str(ours), text)
        text = re.sub(r"(?<![\w./])/(?=(etc|var|usr/share|srv|tmp)/)", f"{self.root}/", text)
        return re.sub(r"(127.0.0.1|0.0.0.0):8080", f"127.0.0.1:{self.port}", text)

    def save(self, name, text):
        path = self.cwd / self.localise(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(self.localise(text))

    def install_package(self):
        """What the package and its script put in place."""
        self.save("/etc/crossdock/crossdock.yaml", (ROOT / "packaging/crossdock.yaml").read_text())
        for folder in re.findall(r"/var/[\w/]+", (ROOT / "packaging/debian/postinst").read_text()):
            (self.root / folder[1:]).mkdir(parents=True, exist_ok=True)
        shutil.copytree(EXAMPLES, self.root / "usr/share/doc/crossdock/examples")

    def assert_stays_here(self, folder):
        assert not other_hosts((folder / "crossdock.yaml").read_text()), "this hub would call another machine"

    def serve(self, command="crossdock serve"):
        log = self.root / "serve.log"
        with log.open("w") as file:
            self.server = subprocess.Popen(shlex.split(command), cwd=self.cwd, env=self.env, stderr=file)
        wait_for(lambda: "serving" in log.read_text() or self.server.poll() is not None, "the hub to start")
        assert self.server.poll() is None, log.read_text()

    def close(self):
        if self.server:
            server, self.server = self.server, None
            server.terminate()
            assert server.wait(60) == 0, (self.root / "serve.log").read_text()

    def unit_commands(self, unit):
        lines = re.findall(r"^ExecStart=(.*)", (ROOT / f"packaging/{unit}.service").read_text(), re.M)
        return [self.localise(re.sub(r"([$%])\1", r"\1", line).replace("/usr/bin/", "")) for line in lines]

    def systemctl(self, verb, *units):
        for unit in set(units) - {"--now"}:
            if unit.endswith(".timer"):
                assert (ROOT / "packaging" / unit).is_file()
            elif (verb, unit) == ("stop", "crossdock"):
                self.close()
            elif unit == "crossdock":
                assert verb == "start" or (verb == "enable" and "--now" in units)
                self.assert_stays_here(self.root / "etc/crossdock")
                self.serve(*self.unit_commands(unit))
            else:
                assert verb == "start"
                for command in self.unit_commands(unit):
                    subprocess.run(shlex.split(command), env=self.env, check=True)

    def shell(self, command):
        """The next command starts with this one's folder and variables."""
        state = self.root / "state"
        script = f"set -a -o pipefail\n{command}\nstatus=$?\nenv -0 > {state}\nexit $status"
        result = run_at_terminal(["bash", "-c", script], [PASSWORD] * 2, cwd=self.cwd, env=self.env)
        assert state.exists(), result.out
        self.env = dict(entry.split("=", 1) for entry in state.read_text().split("\0") if entry)
        self.cwd = self.root / self.env["PWD"]
        return result

    def take(self, step):
        command = self.localise(re.sub(r"^sudo (-u \w+ )?", "", step.command))
        called = programs(command)
        if NOT_RUN & set(called) or other_hosts(command) or all("/" in name and (ROOT / name).is_file()
                                                                for name in called):
            return None
        assert set(called) <= RUN, f"{step.place}: add the program of `{command}` to RUN or NOT_RUN"
        words = shlex.split(command, comments=True)
        if re.search(r"crossdock (run|serve|check.* --connect)", command):
            self.assert_stays_here(self.cwd)
        if words[0] == "systemctl":
            return self.systemctl(*words[1:])
        if words == ["crossdock", "serve"]:
            return self.serve()
        result = self.shell(command)
        said = f"{step.place}: `{step.command}` exits {result.returncode}, and says:\n{result.out}"
        assert result.returncode == step.status, said
        assert step.shown is None or is_as_shown(result.out, self.localise(step.shown)), said
        return result.out

    def __call__(self, command, status=0):
        return self.take(Step("the test", command, status, None))

    def follow(self, page):
        """Does what a page shows, from top to bottom. Each block with `flows` becomes the configuration."""
        for block in page.blocks:
            if block.language == "yaml" and (file_name(block) or re.search("^flows:", block.text, re.M)):
                self.save(file_name(block) or "crossdock.yaml", block.text)
            for step in steps(block):
                self.take(step)
