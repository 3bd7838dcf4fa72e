"""Any chat-completions endpoint: llama.cpp, Ollama, LM Studio, vLLM or a hosted service."""
