"""Parsers and editors for text formats. They work on text and know no host."""
