"""The built-in chat engine beside a server that runs the same GGUF file, on the same prompts.

    python benchmarks/chat.py            # prints the file to give the server
    python benchmarks/chat.py URL NAME

The two take turns. Each prompt is new to both, so neither can reuse what it has read.
"""

import resource
import sys

from corpus import examples, machine, row, timed

from peeksum.hub import model_folder
from peeksum.models.card import ModelCard
from peeksum.models.chat.loading import gguf_file, load_chat
from peeksum.models.chat.protocol import Ask
from peeksum.models.chat.server import ServerChat
from peeksum.models.profiles import CHAT_MODEL
from peeksum.summarize.schema import ModelSettings

CARD = ModelCard.read(CHAT_MODEL, model_folder(CHAT_MODEL, weights=True))


def asking(text: str, tokens: int) -> Ask:
    return Ask([{"role": "user", "content": f"{text}\n\nSummarize this in 200 words."}], tokens)


def main(url: str, name: str) -> None:
    chats = {
        "built in": load_chat(CARD, ModelSettings(name=CHAT_MODEL), reads_all=False)[0],
        "server": ServerChat(url, name, None, takes_any=False),
    }
    for chat in chats.values():
        chat.answer(asking("Good morning.", 4))
    runs = {key: [] for key in chats}
    for example in examples("qmsum")[:3]:
        for key, chat in chats.items():
            runs[key].append(timed(chat.answer, asking(example.document.text[:2000], 60)))
    seconds = {key: sum(one for one, _ in own) for key, own in runs.items()}
    print(machine())
    row("Engine", "Tokens read", "Tokens written", "Seconds", "Of the server's time")
    for key, own in runs.items():
        read, written = sum(one.tokens_read for _, one in own), sum(one.tokens_written for _, one in own)
        row(key, read, written, seconds[key], f"{seconds[key] / seconds['server']:.2f}")
    print(f"Peak memory of this process: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.1f} GB")


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else print(gguf_file(CARD))
