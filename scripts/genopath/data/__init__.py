"""From tables as read to one aligned, filtered store that jobs map."""
