"""The worker for problems and kernels in Python. It speaks version 2 of docs/workers.md.

It only makes inputs, calls functions and reads clocks. benchdb samples, and judges the outputs.
It needs the standard library alone, and imports NumPy or PyTorch when a user's file has.
"""
