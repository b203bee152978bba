"""The MCP server hands errands and recipes to other programs as tools."""
