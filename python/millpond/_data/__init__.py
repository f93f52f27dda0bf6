"""The one door for data: arrays, frames, files and their calendars."""
