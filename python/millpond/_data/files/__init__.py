"""Reads tables as people save them: cells, then layout, then numbers and times."""
