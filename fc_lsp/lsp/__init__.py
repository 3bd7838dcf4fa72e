"""The language server: parse a message, call the engine, present the answer."""
