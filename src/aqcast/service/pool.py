"""Readies the server for a new worker."""

from prefect import get_client
from prefect.client.schemas.actions import GlobalConcurrencyLimitUpdate, WorkPoolCreate
from prefect.client.schemas.filters import FlowRunFilter, WorkPoolFilter
from prefect.states import Crashed
from prefect.workers.process import ProcessWorker


def prepare_pool(name: str) -> None:
    """Create the work pool, and close the runs that the last worker left: they would hold their slots for good."""
    pool = WorkPoolCreate(name=name, type="process", base_job_template=ProcessWorker.get_default_base_job_template())
    in_pool = WorkPoolFilter.model_validate({"name": {"any_": [name]}})
    unfinished = FlowRunFilter.model_validate({"state": {"type": {"any_": ["PENDING", "RUNNING", "CANCELLING"]}}})
    with get_client(sync_client=True) as client:
        if not client.read_work_pools(work_pool_filter=in_pool):
            client.create_work_pool(pool)
        for run in client.read_flow_runs(flow_run_filter=unfinished, work_pool_filter=in_pool):
            client.set_flow_run_state(run.id, Crashed(message="aqcast serve stopped during this run."), force=True)
        for deployment in client.read_deployments(work_pool_filter=in_pool):
            if limit := deployment.global_concurrency_limit:
                client.update_global_concurrency_limit(limit.name, GlobalConcurrencyLimitUpdate(active_slots=0))
