"""The formats that a report is written in. Each keeps a user's text from being read as its own syntax."""
