"""The gate: whatever a base established, its revision must establish too."""
