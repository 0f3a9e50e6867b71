"""A Pydantic AI agent with this folder's skills, rules and instructions.

python pydantic_agent.py openai:gpt-6.2-sol "Draft the release notes"
"""

import sys

from pydantic_ai import Agent

from skillyard.adapters.pydantic_ai import Skills

model, request = sys.argv[1:]
agent = Agent(model, toolsets=[Skills()])
with agent.run_stream_sync(request) as result:
    print(result.get_output())
