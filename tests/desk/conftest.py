import re
import threading
import time

import pytest
from werkzeug.exceptions import ServiceUnavailable
from werkzeug.serving import WSGIRequestHandler, make_server

# Words that only someone at a terminal could act on.
COMMAND_LINE = re.compile(r"riskgrader \w|(?<!\w)--[a-z]|`(grade|decide|marks|settle)")


class Quiet(WSGIRequestHandler):
    def log(self, *_):
        pass


class Browsing:
    """Pages of a desk that runs in this process. Any script error, error page or outside request fails the test."""

    def __init__(self, browser, pretend):
        self.browser, self.pretend, self.delay, self.server = browser, pretend, 0, None
        self.pages, self.trouble = [], []
        self.serving, self.is_over = [], False

    def slowly(self, environ, start_response):
        self.serving.append(threading.current_thread())
        time.sleep(self.delay)
        app = ServiceUnavailable() if self.is_over else self.pretend.app
        return app(environ, start_response)

    def finish(self):
        """The records must not be closed under a request that is still being answered."""
        self.is_over = True
        for thread in list(self.serving):
            thread.join(10)

    def __call__(self, path, marker="A"):
        if not self.server:
            assert self.pretend.desk
            self.server = make_server("127.0.0.1", 0, self.slowly, threaded=True, request_handler=Quiet)
            threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()
        root = f"http://127.0.0.1:{self.server.port}"
        self.pages.append(page := self.browser.new_page())
        page.set_default_timeout(60_000)
        page.on("pageerror", self.trouble.append)
        page.on("request", lambda made: made.url.startswith((root, "data:")) or self.trouble.append(made))
        page.on("response", lambda reply: reply.status in (200, 302, 303, 304, 409) or self.trouble.append(reply))
        page.goto(f"{root}{path}{'&' if '?' in path else '?'}key=key&as={marker}")
        return page


@pytest.fixture
def visit(browser, pretend):
    yield (browsing := Browsing(browser, pretend))
    assert not browsing.trouble
    for page in browsing.pages:
        if not page.is_closed():
            assert page.title() != "owned" and not COMMAND_LINE.search(page.inner_text("body"))
            page.close()
    if browsing.server:
        browsing.server.shutdown()
    browsing.finish()
