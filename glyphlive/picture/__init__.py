"""What is made from a corner's recording, be it a cast or a shader's footage: GIFs, thumbnails, measures."""
