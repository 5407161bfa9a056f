"""The show over NATS. The origin has a publisher and an answerer; an edge has a follower and an asker."""
