from jigsaw_sat.testing import EncodingContract


class TestClashes(EncodingContract):
    encoding = "clashes"
