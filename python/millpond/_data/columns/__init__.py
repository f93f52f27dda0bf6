"""What the columns of a file or a frame hold: numbers, times, or the names of series."""
