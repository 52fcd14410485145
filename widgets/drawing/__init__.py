"""What every picture is drawn with: the theme, primitives, the viewport and the state on show."""
