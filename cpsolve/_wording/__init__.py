"""All that cpsolve says, in English and Chinese. Lower layers pass values, never sentences."""
