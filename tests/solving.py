from lab.experiments import experiment_of
from solvers.jit import keep_going


def report(scene, crowd=None):
    return experiment_of(scene).report(scene, crowd, keep_going)
