"""From runs to tables, and from tables to each format. It runs nothing and opens no store."""
