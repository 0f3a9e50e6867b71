"""The vocabulary: items, rules, and what a host can do beyond being read."""
