"""From runs to tables and documents. It runs nothing, and opens no store."""
