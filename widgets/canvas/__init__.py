"""The canvas. Its picture is a function of scene, result, time and theme; the widget only adds the mouse."""
