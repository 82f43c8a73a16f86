import numpy as np
import pytest


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def save(tmp_path):
    """Write columns under a header. A column that is not a list is repeated in every row."""

    def save(header, *columns):
        length = max(len(column) for column in columns if np.ndim(column))
        columns = [column if np.ndim(column) else [column] * length for column in columns]
        rows = (",".join(map(str, row)) for row in zip(*columns, strict=True))
        path = tmp_path / "timings.csv"
        path.write_text("\n".join([header, *rows]), encoding="utf-8")
        return path

    return save
