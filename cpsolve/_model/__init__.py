"""What a user writes, and what it means when run on plain values."""
