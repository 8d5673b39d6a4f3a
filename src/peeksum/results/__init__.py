"""A summary, and the forms in which it is written out."""
