"""`glyphlive verify`: experiments on a real, throwaway server."""
