from jigsaw_sat.testing import BackendContract


class TestFewest(BackendContract):
    backend = "fewest"
