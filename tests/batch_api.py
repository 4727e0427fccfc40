"""OpenAI's Batch API on loopback, in front of any scripted model. It refuses what the real one refuses."""

import json
import random
import threading
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

from standin import Call, failure

EXPIRED = {"response": None, "error": {"code": "batch_expired", "message": "It could not be run in time."}}


class BatchApi:
    def __init__(self, model):
        self.model = model
        self.files, self.batches, self.lines = {}, {}, {}
        self.live = []
        self.held = False
        """While set, no batch ends."""
        self.most_queued = 10**9
        self.lock = threading.Lock()
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), _handler(self))
        self.server.handle_error = lambda *_: None
        self.url = f"http://127.0.0.1:{self.server.server_port}/v1"
        self.env = {"OPENAI_API_KEY": "key", "OPENAI_BASE_URL": self.url}
        threading.Thread(target=self.server.serve_forever, args=[0.02], daemon=True).start()

    def close(self):
        self.server.shutdown()
        self.server.server_close()

    @property
    def submitted(self):
        return [line for lines in list(self.lines.values()) for line in lines]

    def ending(self, lines):
        """The batch's last state, and how many of its requests it gets to."""
        return "completed", len(lines)

    def created(self, batch):
        """A response in place of the usual one, after the batch has been made."""

    def route(self, method, target, headers, data):
        path, query = urlsplit(target).path.removeprefix("/v1"), parse_qs(urlsplit(target).query)
        match method, path.strip("/").split("/"):
            case "POST", ["files"]:
                form = message_from_bytes(f"Content-Type: {headers['Content-Type']}\r\n\r\n".encode() + data)
                parts = {part.get_param("name", header="content-disposition"): part for part in form.get_payload()}
                assert parts["purpose"].get_payload() == "batch"
                assert parts["file"].get_filename().endswith(".jsonl")
                return 200, {"id": self._keep(parts["file"].get_payload(decode=True))}, {}
            case "POST", ["batches"]:
                batch = self._create(json.loads(data))
                return self.created(batch) or (200, batch, {})
            case "GET", ["batches"]:
                newest = list(reversed(self.batches))
                rest = newest[newest.index(query["after"][0]) + 1 :] if "after" in query else newest
                return 200, {"data": [self.batches[name] for name in rest[:2]], "has_more": len(rest) > 2}, {}
            case "GET", ["batches", name] if name in self.batches:
                if self.batches[name]["status"] == "in_progress" and not self.held:
                    self._finish(self.batches[name])
                return 200, self.batches[name], {}
            case "GET", ["files", name, "content"] if name in self.files:
                return 200, self.files[name], {}
            case "POST", ["chat", "completions"]:
                self.live.append(call := Call(target, {}, json.loads(data)))
                return self.model.serve(call)
        return failure(404, "not found")

    def _keep(self, content):
        self.files[name := f"file-{random.getrandbits(60)}"] = content
        return name

    def _create(self, asked):
        lines = [json.loads(line) for line in self.files[asked["input_file_id"]].splitlines()]
        assert asked["completion_window"] == "24h"
        assert {(line["method"], line["url"]) for line in lines} == {("POST", asked["endpoint"])}
        assert len({line["custom_id"] for line in lines}) == len(lines) <= 50_000
        assert len({line["body"]["model"] for line in lines}) == 1
        name = f"batch_{len(self.batches)}"
        batch = {**asked, "id": name, "status": "in_progress", "output_file_id": None, "error_file_id": None}
        queued = sum(len(self.lines[each]) for each, other in self.batches.items() if other["status"] == "in_progress")
        if queued + len(lines) > self.most_queued:
            batch |= {"status": "failed", "errors": {"data": [{"code": "token_limit_exceeded", "message": "Full"}]}}
        else:
            self.lines[name] = lines
        self.batches[name] = batch
        return batch

    def _finish(self, batch):
        lines = self.lines[batch["id"]]
        batch["status"], reached = self.ending(lines)
        results = {"output_file_id": [], "error_file_id": []}
        for place, line in enumerate(lines):
            status, result = None, EXPIRED
            if place < reached:
                status, body, _ = self.model.serve(Call(line["url"], {}, line["body"]))
                result = {"response": {"status_code": status, "body": body}, "error": None}
            file = results["output_file_id" if status == 200 else "error_file_id"]
            file.append(json.dumps({"id": "req", "custom_id": line["custom_id"], **result}))
        for key, file in results.items():
            random.Random(0).shuffle(file)
            batch[key] = self._keep("\n".join(file).encode()) if file else None


def _handler(api):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            data = self.rfile.read(int(self.headers["Content-Length"] or 0))
            with api.lock:
                status, reply, _ = api.route(self.command, self.path, self.headers, data)
                content = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
            self.send_response(status)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

        do_POST = do_GET

        def log_message(self, *_):
            pass

    return Handler
