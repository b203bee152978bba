"""Excel, Word and PowerPoint files, and CSV."""
