"""This folder holds the tables, their queries and the storage of files."""
