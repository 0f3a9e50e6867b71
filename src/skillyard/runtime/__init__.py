"""What talks to a model: the agent, its tools, plugins and evals."""
