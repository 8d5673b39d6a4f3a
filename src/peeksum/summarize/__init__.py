"""Settings, the pipeline, and its stages."""
