"""The window around the canvas: menus, tools, transport and browser."""
