"""What an axis does at its ends. At a sticky one, a particle stays until the drift turns it inward."""

REFLECTING, PERIODIC, STICKY = range(3)
Boundaries = tuple[int, int]
