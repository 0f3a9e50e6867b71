"""The parts that each host's translator is built from."""
