"""The provider `local` runs a GGUF model in a llama.cpp server that Handiwork starts itself."""
