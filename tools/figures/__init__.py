"""Figures in answers and documents: code prints them from their sources, or checks them."""
