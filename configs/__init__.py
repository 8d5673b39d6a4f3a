"""The presets. This folder is installed as `peeksum.presets`."""
