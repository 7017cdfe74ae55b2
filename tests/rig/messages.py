"""A scripted model that implements the Anthropic Messages API and records its input."""

from __future__ import annotations

import json
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from .server import ApiResponse, Json

MAIN = "main"


@dataclass(frozen=True)
class Call:
    """A tool call that the model makes."""

    tool: str
    input: Json


#: One response: a final text, or calls sent together.
Reply = str | Sequence[Call]


@dataclass(frozen=True)
class Result:
    """The tool result that the model received for a call."""

    call: Call
    text: str
    is_error: bool


@dataclass
class Request:
    """The input that one request added since the previous response."""

    #: `MAIN`, or the marker of a subagent.
    agent: str
    #: Results of the previous response's calls, in the order of the calls.
    results: list[Result]
    #: Everything that is new, results included.
    text: str
    #: The system prompt.
    system: str = ""


def _to_blocks(content: str | list[Json]) -> list[Json]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _extract_text(content: str | list[Json]) -> str:
    return "\n".join(block.get("text") or _extract_text(block.get("content", [])) for block in _to_blocks(content))


@dataclass
class Model:
    """Returns each agent's replies in order, then "Done.". A subagent is identified by a marker in its task."""

    scripts: Mapping[str, Sequence[Reply]]
    requests: list[Request] = field(default_factory=list)
    _pending: dict[str, Call] = field(default_factory=dict)

    def __call__(self, path: str, body: Json) -> ApiResponse:
        if path.endswith("/messages/count_tokens"):
            return {"input_tokens": len(json.dumps(body["messages"])) // 4}
        if not path.endswith("/messages"):
            return None
        # Requests without tools are internal to the client, such as titling the session.
        return self._build_stream_events(body["model"], self._next_reply(body) if body.get("tools") else "Done.")

    def _next_reply(self, body: Json) -> Reply:
        messages = body["messages"]
        task = _extract_text(messages[0]["content"])
        agent = next((marker for marker in self.scripts if marker != MAIN and marker in task), MAIN)
        position = sum(request.agent == agent for request in self.requests)
        self.requests.append(
            replace(self._parse_new_input(agent, messages), system=_extract_text(body.get("system", "")))
        )
        script = self.scripts.get(agent, [])
        return script[position] if position < len(script) else "Done."

    def _parse_new_input(self, agent: str, messages: list[Json]) -> Request:
        last_reply = max(
            (index for index, message in enumerate(messages) if message["role"] == "assistant"), default=-1
        )
        blocks = [block for message in messages[last_reply + 1 :] for block in _to_blocks(message["content"])]
        tool_results = {block["tool_use_id"]: block for block in blocks if block["type"] == "tool_result"}
        results = [
            Result(call, _extract_text([tool_results[name]]), tool_results[name].get("is_error", False))
            for name, call in self._pending.items()
            if name in tool_results
        ]
        return Request(agent, results, _extract_text(blocks))

    def _build_stream_events(self, model: str, reply: Reply) -> list[Json]:
        parts: list[tuple[Json, Json]] = []
        if isinstance(reply, str):
            parts.append(({"type": "text", "text": ""}, {"type": "text_delta", "text": reply}))
        else:
            for call in reply:
                name = f"toolu_{uuid.uuid4().hex}"
                self._pending[name] = call
                start_block = {"type": "tool_use", "id": name, "name": call.tool, "input": {}}
                parts.append((start_block, {"type": "input_json_delta", "partial_json": json.dumps(call.input)}))
        usage = {"input_tokens": 100, "output_tokens": 1}
        message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant", "model": model}
        events: list[Json] = [{"type": "message_start", "message": {**message, "content": [], "usage": usage}}]
        for index, (block, delta) in enumerate(parts):
            events += [
                {"type": "content_block_start", "index": index, "content_block": block},
                {"type": "content_block_delta", "index": index, "delta": delta},
                {"type": "content_block_stop", "index": index},
            ]
        stop_delta = {"stop_reason": "end_turn" if isinstance(reply, str) else "tool_use"}
        return [*events, {"type": "message_delta", "delta": stop_delta, "usage": usage}, {"type": "message_stop"}]
