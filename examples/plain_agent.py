"""The same with no framework: tool definitions in, tool calls out.

python plain_agent.py gpt-6.1-sol "Draft the release notes"
"""

import sys

from openai import OpenAI

from skillyard import Toolbox

model, request = sys.argv[1:]
client = OpenAI()
toolbox = Toolbox()
tools = [{"type": "function", "function": tool} for tool in toolbox.definitions()]
messages = [{"role": "system", "content": toolbox.prompt()}, {"role": "user", "content": request}]
for _ in range(20):
    with client.chat.completions.stream(model=model, messages=messages, tools=tools) as stream:
        reply = stream.get_final_completion().choices[0].message
    if not reply.tool_calls:
        print(reply.content)
        break
    messages.append(reply)
    for call in reply.tool_calls:
        result = toolbox.call(call.function.name, call.function.arguments)
        messages.append({"role": "tool", "tool_call_id": call.id, "content": result.text})
