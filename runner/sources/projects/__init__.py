"""Code that has a build system or an interface of its own."""
