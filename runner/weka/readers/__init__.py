"""Reading the results and experiments that Weka saves."""
