"""A chat model behind Ollama, or any server that speaks OpenAI's protocol."""

import ipaddress
import json
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import httpx2
import openai

from peeksum.errors import ConfigError, ModelError, first_line
from peeksum.hub import is_offline
from peeksum.models.chat.llamacpp import LLAMA_CPP_OPTIONS
from peeksum.models.chat.protocol import USUAL_CONTEXT, Ask, Reply, absorb, request_body

_KEYS = ("PEEKSUM_API_KEY", "OPENAI_API_KEY")
_PATIENCE = "PEEKSUM_SERVER_TIMEOUT"
_TOO_LONG = re.compile(r"context (?:size|length|window)|too (?:long|many tokens)|exceed_context", re.IGNORECASE)


class ServerChat:
    """Ollama is asked through its own route, since its OpenAI one cannot set the context, and cuts a prompt."""

    def __init__(self, url: str, name: str, context: int | None, *, takes_any: bool) -> None:
        """If the caller `takes_any` model, a server that has just one is asked for that."""
        self._url, self.name = url, name
        is_near = _is_loopback(urlsplit(url).hostname or "")
        if is_offline() and not is_near:
            raise ConfigError(f"{url}: is not on this machine, and offline mode is on. Use a server on localhost.")
        self._key = next(filter(None, map(os.environ.get, _KEYS)), "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise ConfigError(f"{' or '.join(_KEYS)}: holds characters that no key has. Set it again.")
        try:
            self._patience = float(os.environ.get(_PATIENCE) or 600)
        except ValueError:
            raise ConfigError(f"{_PATIENCE}: is not a number of seconds. Set it to one, such as 600.") from None
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        # A redirect would send the text to a server that the user did not name.
        self._http = httpx2.Client(
            headers=headers, trust_env=not is_near, follow_redirects=False, timeout=min(self._patience, 20)
        )
        self._client = openai.OpenAI(
            base_url=f"{url}/v1", api_key=self._key or "none", http_client=self._http, max_retries=0
        )
        with self._explained():
            tags, properties = self._get("/api/tags"), self._get("/props")
            self._is_llama_cpp = "default_generation_settings" in properties
            self._is_ollama = "models" in tags and not self._is_llama_cpp
            listed = tags["models"] if self._is_ollama else self._get("/v1/models", is_needed=True).get("data")
            entry = self._entry(listed or [], takes_any or self._is_llama_cpp)
            most = (
                self._ollama_context() if self._is_ollama else entry.get("max_model_len") or entry.get("context_length")
            )
            most = properties["default_generation_settings"].get("n_ctx") if self._is_llama_cpp else most
        usual = USUAL_CONTEXT if self._is_ollama else most or USUAL_CONTEXT  # Ollama sets memory aside for what we ask
        self.context = min(context or usual, most or context or usual)
        self.engine_name = "ollama" if self._is_ollama else "server"
        self.identity = f"{url} {self.name} {entry.get('digest') or properties.get('model_path')}"

    def answer(self, ask: Ask) -> Reply:
        reply, left = Reply(is_broken_off=True), ask.until - time.perf_counter()
        timeout = httpx2.Timeout(max(min(self._patience, left), 0.01), connect=10)
        with self._explained():
            try:
                for _ in (self._from_ollama if self._is_ollama else self._from_openai)(ask, reply, timeout):
                    if not ask.goes_on(reply):
                        reply.is_broken_off = False
                        break
            except (httpx2.TimeoutException, openai.APITimeoutError):
                if left > self._patience:
                    raise
                reply.is_broken_off = False  # the caller's deadline has come
            except (openai.APIError, _RefusalError) as error:
                if not _TOO_LONG.search(str(error)):
                    raise
                return Reply(stop="too long")
        return reply

    def _from_openai(self, ask: Ask, reply: Reply, timeout: Any) -> Iterator[None]:
        extra = LLAMA_CPP_OPTIONS if self._is_llama_cpp else None
        with self._client.chat.completions.create(
            model=self.name, extra_body=extra, timeout=timeout, **request_body(ask)
        ) as stream:
            for chunk in stream:
                absorb(reply, chunk.to_dict(warnings=False))
                yield

    def _from_ollama(self, ask: Ask, reply: Reply, timeout: Any) -> Iterator[None]:
        options = {"num_ctx": self.context, "num_predict": ask.max_tokens, "temperature": 0, "repeat_penalty": 1}
        body: dict[str, Any] = {"model": self.name, "messages": list(ask.messages), "options": options}
        body |= {"think": False, "truncate": False, "shift": False}
        with self._http.stream("POST", f"{self._url}/api/chat", json=body, timeout=timeout) as response:
            if response.status_code != 200:
                raise _RefusalError(f"HTTP {response.status_code}: {response.read().decode(errors='replace')}")
            for chunk in map(json.loads, filter(None, response.iter_lines())):
                if "error" in chunk:
                    raise _RefusalError(chunk["error"])
                reason = chunk.get("done_reason", "stop") if chunk.get("done") else None
                usage = {"prompt_tokens": chunk.get("prompt_eval_count"), "completion_tokens": chunk.get("eval_count")}
                absorb(reply, {"choices": [{"delta": chunk.get("message"), "finish_reason": reason}], "usage": usage})
                yield

    def _get(self, path: str, *, is_needed: bool = False) -> dict[str, Any]:
        """A server that lacks the route gives nothing."""
        response = self._http.get(self._url + path)
        if is_needed and response.status_code not in (200, 404, 405):
            raise _RefusalError(f"HTTP {response.status_code}")
        try:
            return dict(response.json()) if response.status_code == 200 else {}
        except (ValueError, TypeError):
            return {}

    def _entry(self, listed: list[dict[str, Any]], takes_any: bool) -> dict[str, Any]:
        entries = {str(entry.get("id") or entry.get("name")): entry for entry in listed}
        wanted = (self.name.lower(), f"{self.name}:latest".lower())
        if name := next((name for name in entries if name.lower() in wanted), None):
            return entries[name]
        if takes_any and len(entries) == 1:
            [(self.name, entry)] = entries.items()
            return entry
        if entries or self._is_ollama:
            has = ", ".join(list(entries)[:10]) or "none"
            raise ModelError(
                f"{self._url}: has no model {self.name!r} (it has {has}). Pass one with --model, or pull it."
            )
        return {}

    def _ollama_context(self) -> int | None:
        response = self._http.post(f"{self._url}/api/show", json={"model": self.name})
        shown = response.json() if response.status_code == 200 else {}
        if shown.get("remote_host"):
            raise ConfigError(f"{self._url}: passes {self.name} on to {shown['remote_host']}. Name a local model.")
        return next(
            (size for key, size in (shown.get("model_info") or {}).items() if key.endswith(".context_length")), None
        )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (httpx2.TimeoutException, openai.APITimeoutError):
            raise ModelError(f"{self._url}: did not answer in time. Check its load, or raise {_PATIENCE}.") from None
        except (httpx2.TransportError, openai.APIConnectionError) as error:
            cause = first_line(error.__cause__ or error)
            raise ModelError(
                f"{self._url}: cannot be reached ({cause}). Start the server, or check --server."
            ) from None
        except (openai.APIError, _RefusalError, ValueError, AttributeError, TypeError) as error:
            cause = str(error).replace(self._key, "…") if self._key else str(error)  # a server may echo the key
            fix = f"Set {_KEYS[0]} to its key" if re.search(r"\b40[13]\b", cause) else "Check its log, and --model"
            raise ModelError(f"{self._url}: refused the request ({' '.join(cause.split())[:200]}). {fix}.") from None


class _RefusalError(Exception):
    pass


def _is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified
