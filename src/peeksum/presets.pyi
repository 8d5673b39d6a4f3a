# The folder configs/ is installed under this name.
