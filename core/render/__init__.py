"""Reports as text, Markdown, HTML, CSV, JSON and charts."""
