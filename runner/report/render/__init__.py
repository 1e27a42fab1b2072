"""A document as HTML, Markdown, LaTeX and pictures. All escaping happens here."""
