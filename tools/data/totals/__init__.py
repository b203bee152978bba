"""Total, subtotal and average rows, found by their arithmetic."""
