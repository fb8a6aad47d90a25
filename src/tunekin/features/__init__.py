"""Segments -> named feature blocks. `catalog` names them, and `analysis` computes them."""
