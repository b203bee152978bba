"""A step's reply as it is asked of a model that is held to a schema, such as a small one."""
