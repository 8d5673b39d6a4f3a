"""What is worth reading: scores, queries, passages, and choice under a budget."""
