"""A model's card and profile, its conversion, and the engines that run it."""
