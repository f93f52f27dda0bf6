"""Reads tables as people save them: bytes, then cells, then their layout, then columns."""
