"""Drawing boards as text or SVG, and loose pieces as pages to print."""
