"""Engines that combine others: by taking turns, or in a race."""
