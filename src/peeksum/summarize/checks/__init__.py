"""Checks of what a model wrote."""
