"""Running a project's build system in the sandbox, to learn what it would compile."""
