"""A job as its worker sees it: Parquet in, Parquet out."""

from collections.abc import Callable
from pathlib import Path

from threadpoolctl import threadpool_limits

from aqcast.errors import ClusterError
from aqcast.store.exchange import Tables, read_tables, write_tables
from aqcast.tasks.release import release


def work_in(folder: Path, work: Callable[..., Tables], wanted_release: str | None) -> Path:
    """Returns the folder of the results, which lies inside that of the inputs."""
    if wanted_release and release() != wanted_release:
        raise ClusterError("a worker has other versions of aqcast or its libraries; install the same ones there")
    if not folder.is_dir():
        raise ClusterError(
            f"a worker finds no inputs in {folder.parents[1]}: the flow has ended, or [dask]'s `folder` is not shared"
        )
    # Jobs share the cores, and a result must not depend on how many there are.
    threadpool_limits(limits=1, user_api="blas")
    return write_tables(folder, work(**read_tables(folder)))
