import pytest

from jigsaw_sat.support.machine import cgroup_memory_limits


@pytest.mark.parametrize(
    ("groups", "files", "limits"),
    [
        ("0::/a/b", {"a/b/memory.max": "max", "a/memory.max": "70", "memory.max": "90"}, [70, 90]),
        ("0::/", {"memory.max": "5"}, [5]),
        ("3:cpu:/x\n2:memory:/job", {"memory/job/memory.limit_in_bytes": "8"}, [8]),
        ("2:memory:/docker/outside", {"memory/memory.limit_in_bytes": "9"}, [9]),
        ("0::/a", {}, []),
    ],
)
def test_the_memory_limits_of_control_groups(groups, files, limits, tmp_path):
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | {"proc/self/cgroup": groups}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert list(cgroup_memory_limits(str(tmp_path))) == limits
