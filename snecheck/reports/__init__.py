"""HTML and JUnit reports."""
