"""Two models, one prompt, two live terminals."""
