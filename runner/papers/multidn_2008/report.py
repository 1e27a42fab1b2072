"""The sections that MultiDN and its slides add to a report."""

from runner.papers.multidn_2008.networks import network_sections
from runner.report.registry import SectionSpec

SECTIONS = [SectionSpec("MultiDN's networks", "detail", network_sections)]
