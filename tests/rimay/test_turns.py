import io
import threading
from concurrent.futures import ThreadPoolExecutor

from rimay import turns


def test_neither_a_slow_phone_nor_a_long_request_keeps_others_out(rf):
    is_served, order = threading.Event(), []

    class Slow(io.BytesIO):
        def read(self, *size):
            assert is_served.wait(20)
            return b""

    def respond(request):
        order.append(request.path)
        return is_served.wait(20) if request.path == "/long" else is_served.set()

    site, upload = turns.TurnMiddleware(respond), rf.put("/upload", b"take")
    upload._stream = Slow()
    with ThreadPoolExecutor() as pool:
        waiting = [pool.submit(site, each) for each in (upload, rf.get("/long"))]
        while not order:
            is_served.wait(0.01)
        site(rf.get("/vote"))
    assert (order, waiting[1].result()) == (["/long", "/vote", "/upload"], True)
