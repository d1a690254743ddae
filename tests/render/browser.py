"""Headless Chromium, driven over a pipe. https://chromedevtools.github.io/devtools-protocol/"""

import json
import os
import select
import subprocess
from itertools import count

_FLAGS = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
_PATIENCE = 60


class Browser:
    def __init__(self, program, folder):
        flags = [*_FLAGS.split(), "disable-sync", "remote-debugging-pipe", f"user-data-dir={folder / 'profile'}"]
        flags += ["no-sandbox"] * (os.geteuid() == 0)
        # It reads commands from descriptor 3 and answers on 4.
        command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", program]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        self._process = subprocess.Popen([*command, *(f"--{flag}" for flag in flags)], **pipes)
        self._folder, self._numbers, self._unread, self._session, self.events = folder, count(1), b"", {}, []
        target = self.send("Target.createTarget", url="about:blank")
        self._session = self.send("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Runtime", "Network", "Log"):
            self.send(f"{domain}.enable")
        self.send("Emulation.setDeviceMetricsOverride", width=1400, height=1000, deviceScaleFactor=1, mobile=False)
        self.send("Emulation.setFocusEmulationEnabled", enabled=True)

    def close(self):
        self._process.stdin.close()
        self._process.wait(_PATIENCE)
        self._process.stdout.close()

    def send(self, method, **params):
        number = next(self._numbers)
        message = {"id": number, "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(message).encode() + b"\0")
        while (answer := self._receive()).get("id") != number:
            pass
        return answer["result"]

    def open(self, page):
        file = self._folder / f"{next(self._numbers)}.html"
        file.write_bytes(page)
        self.events.clear()
        self.send("Page.navigate", url=file.as_uri())
        while not self._of("Page.loadEventFired"):
            self._receive()

    def value(self, script):
        answer = self.send("Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def texts(self, selector):
        return self.value(f"[...document.querySelectorAll({selector!r})].map((each) => each.textContent)")

    def choose(self, name, value):
        self.value(f"Object.assign(byId({name!r}), {{value: {value!r}}}).dispatchEvent(new Event('input'))")

    def drag(self, selector, start=0.5, end=0.5):
        """With the mouse, between these shares of the element's width; by default, a click."""
        found = f"document.querySelector({selector!r})"
        box = self.value(f"{found}.scrollIntoView({{block: 'center'}}), {found}.getBoundingClientRect().toJSON()")
        for kind, share in (("mousePressed", start), ("mouseMoved", end), ("mouseReleased", end)):
            place = {"x": box["x"] + share * box["width"], "y": box["y"] + box["height"] / 2}
            self.send("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **place)

    @property
    def requests(self):
        return [event["request"]["url"] for event in self._of("Network.requestWillBeSent")]

    @property
    def faults(self):
        return [*self._of("Runtime.exceptionThrown"), *self._of("Log.entryAdded")]

    def _of(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def _receive(self):
        while b"\0" not in self._unread:
            assert select.select([self._process.stdout], [], [], _PATIENCE)[0], "Chromium does not answer"
            more = self._process.stdout.read(1 << 16)
            assert more, "Chromium has stopped"
            self._unread += more
        message, self._unread = self._unread.split(b"\0", 1)
        self.events.append(json.loads(message))
        return self.events[-1]
