"""Options of the methods, declared once. Nothing here imports a numerical library."""
