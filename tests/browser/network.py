"""A mobile network between a phone and a site of the test's own, on loopback."""

import http.client
import http.server
import random
import threading


class Signal:
    def __init__(self, site):
        self.is_on = True
        self.losses = 0.0
        self.lost = {"requests": 0, "acknowledgements": 0}
        self.log = []
        self._chance = random.Random(1)
        signal, target = self, site.url.removeprefix("http://")

        class Handler(http.server.BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def relay(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                if not signal.is_on or signal._loses("requests", self.path):
                    self.close_connection = True
                    return
                connection = http.client.HTTPConnection(target)
                connection.request(self.command, self.path, body, dict(self.headers))
                response = connection.getresponse()
                content = response.read()
                connection.close()
                signal.log.append((self.command, self.path, len(body), len(content)))
                if signal._loses("acknowledgements", self.path):
                    self.close_connection = True
                    return
                self.send_response_only(response.status)
                for name, value in response.getheaders():
                    if name.lower() not in ("transfer-encoding", "content-length", "connection"):
                        self.send_header(name, value)
                self.send_header("Content-Length", len(content))
                self.end_headers()
                self.wfile.write(content)

            do_GET = do_POST = do_PUT = do_DELETE = relay

        class Server(http.server.ThreadingHTTPServer):
            request_queue_size = 64

            def handle_error(self, *_):
                """A killed browser leaves broken connections."""

        self.server = Server(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, daemon=True).start()

    def _loses(self, what, path):
        is_lost = path.startswith("/api/") and self._chance.random() < self.losses
        self.lost[what] += is_lost
        return is_lost

    def close(self):
        self.server.shutdown()
        self.server.server_close()
