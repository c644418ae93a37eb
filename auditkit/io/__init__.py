"""A file in, a frame out; and writing a folder safely."""
