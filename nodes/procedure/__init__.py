"""The nodes that interpret a procedure, be it a recipe's task or a way of doing rows."""
