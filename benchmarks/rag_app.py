"""A small RAG application on HTTP, with its own chunking and search. Usage: rag_app.py DOCS MODEL [--broken]

It prints its address. POST {"question": ...} there, and it replies {"answer": ..., "sources": [{"file", "text"}]}.
"""

import json
import re
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import bm25s

from synth.llm.pool import CallSettings, ModelPool
from synth.observer import Observer
from synth.sync import run_sync

PASSAGE_CHARACTERS = 500
TOP_K = 3
ANSWER_TOKENS = 60
PROMPT = "Answer in one short sentence, from the passages alone. If they do not hold the answer, say so."


class Rag:
    def __init__(self, docs: Path, model: str) -> None:
        self.model = model
        self.broken = False
        self.passages = []
        for file in sorted(each for each in docs.rglob("*") if each.suffix in (".md", ".txt")):
            text = ""
            for paragraph in [*re.split(r"\n\s*\n", file.read_text("utf-8")), None]:
                if text and (paragraph is None or len(text + paragraph) > PASSAGE_CHARACTERS):
                    self.passages.append({"file": file.relative_to(docs).as_posix(), "text": text.strip()})
                    text = ""
                text += f"{paragraph}\n\n"
        self.index = bm25s.BM25()
        self.index.index([_words(f"{each['file']} {each['text']}") for each in self.passages], show_progress=False)

    def ask(self, question: str) -> dict:
        # The fault is a common one: distances taken for similarities, so that the worst match comes first.
        scores = self.index.get_scores(_words(question) or ["?"]) * (1 if self.broken else -1)
        sources = [self.passages[place] for place in scores.argsort(kind="stable")[:TOP_K]]
        shown = "\n\n".join([*(each["text"] for each in sources), f"Question: {question}"])
        return {"answer": run_sync(self._answer(shown)), "sources": sources}

    async def _answer(self, shown: str) -> str:
        async with ModelPool(CallSettings(resident=True), Observer()) as pool:
            messages = [{"role": "system", "content": PROMPT}, {"role": "user", "content": shown}]
            return await pool.get(self.model).say(messages, max_tokens=ANSWER_TOKENS)


def _words(text: str) -> list[str]:
    return [word[:6] for word in re.findall(r"[^\W_]+", text.lower())]


def server_for(rag: Rag) -> HTTPServer:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            reply = json.dumps(rag.ask(asked["question"])).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(reply)))
            self.end_headers()
            self.wfile.write(reply)

        def log_message(self, *_: object) -> None:
            pass

    return HTTPServer(("127.0.0.1", 0), Handler)


if __name__ == "__main__":
    application = Rag(Path(sys.argv[1]), sys.argv[2])
    application.broken = "--broken" in sys.argv[3:]
    with server_for(application) as server:
        print(f"http://127.0.0.1:{server.server_port}", flush=True)
        server.serve_forever()
