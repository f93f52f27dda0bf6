"""Which times come next. Times are numbers, durations or dates, in a rising pandas index."""
