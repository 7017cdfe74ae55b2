"""A scripted model that implements the OpenAI Responses, chat completions and Gemini APIs, and records its input."""

from __future__ import annotations

import json
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from .server import ApiResponse, Json

#: The user's prompt, and the task that the model delegates to a subagent.
PROMPT, TASK = "Tidy the shop.", "Count the aisles."


@dataclass(frozen=True)
class Call:
    """A tool call that the model makes. A text input is that of a free-form tool, such as a patch."""

    tool: str
    input: Json | str
    namespace: str | None = None
    #: The context usage that the model reports. A large value triggers compaction.
    tokens: int = 10


#: One response: a call, or a final text.
Step = Call | str


def _iterate_strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _iterate_strings(item)


def _iterate_tool_names(declarations: list[Json]) -> Iterator[str]:
    for declaration in declarations:
        tool = declaration.get("function", declaration)
        if members := tool.get("tools") or tool.get("functionDeclarations"):
            yield from _iterate_tool_names(members)
        else:
            yield tool.get("name") or tool["type"]


def _is_model_message(message: Json) -> bool:
    return message.get("role") in ("assistant", "model") or message.get("type", "").endswith("_call")


@dataclass
class Model:
    """Responds with each of `steps` in order, and with "Done." after that."""

    steps: Sequence[Step]
    #: Handles conversations that contain `TASK` but not `PROMPT`.
    subagent: Model | None = None
    #: The input added since the previous response, for each request.
    new_inputs: list[str] = field(default_factory=list)
    #: The full input of each request.
    context: list[str] = field(default_factory=list)
    #: The names of the tools that the client offered.
    tools: set[str] = field(default_factory=set)

    def __call__(self, path: str, body: Json) -> ApiResponse:
        if path.endswith(":countTokens"):
            return {"totalTokens": 10}
        messages = body.get("input") or body.get("messages") or body.get("contents") or []
        input_text = "\n".join(_iterate_strings([message for message in messages if not _is_model_message(message)]))
        if self.subagent and TASK in input_text and PROMPT not in input_text:
            return self.subagent(path, body)
        # Requests without tools are internal to the client, such as titling or summarizing the session.
        has_tools = body.get("tools") or any("tools" in message for message in messages)
        for source in (body, *messages):
            self.tools.update(_iterate_tool_names(source.get("tools") or []))
        step = (
            self._next_step(messages)
            if has_tools and "Tools are unavailable in this step" not in input_text
            else "Done."
        )
        name = f"call_{uuid.uuid4().hex[:8]}"
        if path.endswith("/responses"):
            return _build_responses_events(step, name)
        if path.endswith("/chat/completions"):
            return _build_chat_completion(step, name, streamed=bool(body.get("stream")))
        return (
            [_build_gemini_response(step)] if path.endswith(":streamGenerateContent") else _build_gemini_response(step)
        )

    def _next_step(self, messages: list[Json]) -> Step:
        last = max((index for index, message in enumerate(messages) if _is_model_message(message)), default=-1)
        self.new_inputs.append("\n".join(_iterate_strings(messages[last + 1 :])))
        self.context.append("\n".join(_iterate_strings(messages)))
        return self.steps[len(self.new_inputs) - 1] if len(self.new_inputs) <= len(self.steps) else "Done."


def _get_token_count(step: Step) -> int:
    return step.tokens if isinstance(step, Call) else Call.tokens


def _build_responses_events(step: Step, name: str) -> list[Json]:
    item: Json
    if isinstance(step, str):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": step}]}
    elif isinstance(step.input, str):
        item = {"type": "custom_tool_call", "call_id": name, "name": step.tool, "input": step.input}
    else:
        item = {"type": "function_call", "call_id": name, "name": step.tool, "arguments": json.dumps(step.input)}
        item |= {"namespace": step.namespace} if step.namespace else {}
    usage = {"input_tokens": _get_token_count(step), "output_tokens": 1, "total_tokens": _get_token_count(step) + 1}
    return [
        {"type": "response.created", "response": {"id": name}},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": {"id": name, "usage": usage}},
    ]


def _build_chat_completion(step: Step, name: str, streamed: bool) -> ApiResponse:
    message: Json = {"role": "assistant", "content": step}
    if isinstance(step, Call):
        function = {"name": step.tool, "arguments": json.dumps(step.input)}
        call = {"index": 0, "id": name, "type": "function", "function": function}
        message = {"role": "assistant", "tool_calls": [call]}
    final_choice = {"index": 0, "finish_reason": "stop" if isinstance(step, str) else "tool_calls"}
    usage = {
        "prompt_tokens": _get_token_count(step),
        "completion_tokens": 1,
        "total_tokens": _get_token_count(step) + 1,
    }
    head = {"id": name, "object": "chat.completion.chunk", "created": 1, "model": "scripted"}
    if not streamed:
        return {**head, "choices": [{**final_choice, "message": message}], "usage": usage}
    return [
        {**head, "choices": [{"index": 0, "delta": message}]},
        {**head, "choices": [{**final_choice, "delta": {}}], "usage": usage},
    ]


def _build_gemini_response(step: Step) -> Json:
    part = {"text": step} if isinstance(step, str) else {"functionCall": {"name": step.tool, "args": step.input}}
    return {
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 10, "candidatesTokenCount": 1, "totalTokenCount": 11},
    }
