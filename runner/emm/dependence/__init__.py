"""The quality "dependence": subgroups in which the targets' odds ratios differ from those in the other rows.

Each target is regressed, logistically, on other targets and on the descriptors' effects on frequencies. A *link* is the
coefficient that joins a value of one target to a value of another. docs/emm.md explains the method.
"""
