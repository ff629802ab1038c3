"""What every Cortex-M4 target shares, simulated or real: boards, firmware and its memory layout."""
