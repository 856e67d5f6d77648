"""listen.py HOST PORT FOLDER CHECK...: saves each POST that CHECK accepts, and prints the file's name."""

import os
import subprocess
import sys
import tempfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

host, port, folder, *check = sys.argv[1:]


class Handler(BaseHTTPRequestHandler):
    timeout = 30

    def do_POST(self):
        self.send_response(self.receive())
        self.end_headers()

    def receive(self):
        length = self.headers.get("Content-Length", "")
        if not length.isdecimal() or int(length) > 1 << 20:
            return 400
        body = self.rfile.read(int(length))
        with tempfile.NamedTemporaryFile(dir=folder, delete=False) as file:
            file.write(body)
        if subprocess.call([*check, self.headers.get("X-Draftcat-Signature", ""), file.name]) != 0:
            os.remove(file.name)
            return 401
        sys.stdout.write(file.name + "\n")
        return 202

    def log_message(self, *_):
        pass


server = ThreadingHTTPServer((host, int(port)), Handler)
print(f"Listening on http://{host}:{server.server_port}", file=sys.stderr)
server.serve_forever()
