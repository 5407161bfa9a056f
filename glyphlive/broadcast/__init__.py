"""Getting one show to any number of viewers, with the work done once."""
