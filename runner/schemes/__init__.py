"""How learners and filters are declared, and how their declarations become Weka's scheme lines."""
