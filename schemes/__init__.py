# SPDX-License-Identifier: MIT
"""The bundled implementations: C and assembly, one folder a family."""
