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
    done = "response.output_item.done"
    if isinstance(reply, str):
        content = [{"type": "output_text", "text": reply}]
        yield {"type": done, "item": {"type": "message", "role": "assistant", "content": content}}
    for index, (name, arguments) in enumerate([] if isinstance(reply, str) else reply):
        call = {"call_id": f"call_{turn}_{index}", "name": name}
        if isinstance(arguments, str):  # A tool that takes free text, such as a patch.
            call |= {"type": "custom_tool_call", "input": arguments}
        else:
            call |= {"type": "function_call", "arguments": json.dumps(arguments)}
        if "." in name:
            call["namespace"], call["name"] = name.split(".")
        yield {"type": done, "item": call}
    yield {"type": "response.completed", "response": {"id": f"response_{turn}"}}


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
