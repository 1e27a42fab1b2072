"""Tables, figures and documents. Never fits."""
