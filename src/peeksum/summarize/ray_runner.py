"""The documented home of `Summarizer`, for Ray Data programs."""

from peeksum.summarize.batch.ray import Summarizer

__all__ = ["Summarizer"]
