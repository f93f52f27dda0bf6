class TableError(ValueError):
    """A table cannot be read without guessing.

    The message names the settling option as the command spells it; `read_table` has a keyword of
    the same name.
    """
