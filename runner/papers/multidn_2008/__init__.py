"""Gámez, Mateo, Nielsen and Puerta, "Robust Classification using Mixtures of Dependency Networks" (PGM 2008)."""
