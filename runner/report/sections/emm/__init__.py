"""The sections on exceptional model mining."""
