"""Moving between scenes: the browser, a talk's deck and the guided path."""
