"""Chat models: in this process, on llama.cpp or transformers, or behind a server."""
