"""Descriptions of what turns inputs into features."""
