class TableError(ValueError):
    """A table cannot be read without guessing.

    Args:
        for_file: What settles it, as the command spells its options. `read_table` has keywords of
            the same names.
        for_frame: What settles it for a frame that is already in memory.
    """

    def __init__(self, cause: str, for_file: str = "", for_frame: str = "") -> None:
        super().__init__(cause)
        self.for_file, self.for_frame = for_file, for_frame

    def in_file(self, source: str) -> ValueError:
        return ValueError(f"cannot read {source}: {self}; {self.for_file}".removesuffix("; "))

    def in_frame(self, argument: str) -> ValueError:
        return ValueError(f"cannot use {argument}: {self}; {self.for_frame}".removesuffix("; "))
