"""What concerns one paper only. Each package here has a module ``report``, whose ``SECTIONS`` join every report."""
