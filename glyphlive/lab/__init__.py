"""The private lab: past prompts in, a routing policy out."""
