"""Many documents: result files that resume, and Ray."""
