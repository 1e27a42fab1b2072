"""The hybrid MultiDN: a dependency network per class over nominal and numeric attributes."""
