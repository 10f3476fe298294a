"""The compiled Golf simulator. Start at simulator.py; hands.py is the kernel that plays."""
