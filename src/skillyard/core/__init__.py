"""Mechanisms that serve every host and name none: discovery, config, rules, trust and changes."""
