"""Writers: passages in, text out."""
