"""A scripted reply, which is text or a list of tool calls, as the events of each model API."""

import json


def chat_events(reply, turn):
    delta = {"role": "assistant", "content": reply}
    if not isinstance(reply, str):
        delta = {"role": "assistant", "tool_calls": []}
        for index, (name, arguments) in enumerate(reply):
            function = {"name": name, "arguments": json.dumps(arguments)}
            call = {"index": index, "id": f"call_{turn}_{index}", "type": "function"}
            delta["tool_calls"].append({**call, "function": function})
    finish = "stop" if isinstance(reply, str) else "tool_calls"
    chunk = {"id": "mock", "object": "chat.completion.chunk", "created": 1, "model": "mock"}
    choices = [{"delta": delta}, {"delta": {}, "finish_reason": finish}]
    return [*({**chunk, "choices": [{"index": 0, **choice}]} for choice in choices), "[DONE]"]


def anthropic_events(reply, turn):
    is_text, usage = isinstance(reply, str), {"input_tokens": 1, "output_tokens": 1}
    start = {"id": f"msg_{turn}", "type": "message", "role": "assistant", "model": "mock"}
    yield {"type": "message_start", "message": {**start, "content": [], "usage": usage}}
    for index, part in enumerate([reply] if is_text else reply):
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": part}
        if not is_text:
            block = {"type": "tool_use", "id": f"call_{turn}_{index}", "name": part[0], "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(part[1])}
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    reason = "end_turn" if is_text else "tool_use"
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}


def responses_events(reply, turn):
    response = {"id": f"response_{turn}", "object": "response", "created_at": 1, "model": "mock"}
    yield {"type": "response.created", "response": {**response, "output": []}}
    if isinstance(reply, str):
        yield from _message_events(reply, f"msg_{turn}")
    else:
        for index, (name, arguments) in enumerate(reply):
            yield from _call_events(name, arguments, f"{turn}_{index}", index)
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    response |= {"status": "completed", "output": [], "usage": usage}
    yield {"type": "response.completed", "response": response}


def _message_events(text, id):
    item = {"type": "message", "id": id, "role": "assistant", "content": []}
    yield {"type": "response.output_item.added", "output_index": 0, "item": item}
    place = {"item_id": id, "output_index": 0, "content_index": 0}
    yield {"type": "response.output_text.delta", **place, "delta": text}
    item = item | {"content": [{"type": "output_text", "text": text, "annotations": []}]}
    yield {"type": "response.output_item.done", "output_index": 0, "item": item}


def _call_events(name, arguments, number, index):
    call = {"id": f"fc_{number}", "call_id": f"call_{number}", "name": name, "status": "completed"}
    if isinstance(arguments, str):  # A tool that takes free text, such as a patch.
        call |= {"type": "custom_tool_call", "input": arguments}
    else:
        call |= {"type": "function_call", "arguments": json.dumps(arguments)}
    if "." in name:
        call["namespace"], call["name"] = name.split(".")
    for stage in ("added", "done"):
        yield {"type": f"response.output_item.{stage}", "output_index": index, "item": call}


def gemini_events(reply, turn):
    calls = [] if isinstance(reply, str) else reply
    parts = [{"functionCall": {"name": name, "args": arguments}} for name, arguments in calls]
    content = {"role": "model", "parts": parts or [{"text": reply}]}
    yield {"candidates": [{"content": content, "finishReason": "STOP"}]}


EVENTS = {
    "/chat/completions": chat_events,
    "/messages": anthropic_events,
    "/responses": responses_events,
    ":streamGenerateContent": gemini_events,
}


def as_stream(events):
    def frame(event):
        name = f"event: {event['type']}\n" if "type" in event else ""
        return f"{name}data: {event if isinstance(event, str) else json.dumps(event)}\n\n"

    return "".join(map(frame, events))
