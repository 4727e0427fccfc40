"""From files to text, chunks and links between chunks. No model is needed."""
