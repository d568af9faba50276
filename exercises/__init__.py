"""What is asked. The tasks follow Jon Danielsson's financial-risk course notes (LSE, version 5.0)."""
