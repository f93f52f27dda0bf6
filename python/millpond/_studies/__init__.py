"""Experiments that leave a folder of tables and figures."""
