import threading
import time

from tunekin.errors import TunekinError
from tunekin.web.jobs import Jobs


def test_a_running_job_reports_progress_is_not_doubled_and_can_be_stopped():
    jobs, began, calls = Jobs(), threading.Event(), []

    def endless(progress):
        calls.append(1)
        while True:
            progress("Listening", 1, 4)
            began.set()
            time.sleep(0.005)

    jobs.start("scan", endless)
    assert began.wait(10)
    jobs.start("scan", endless)
    job = jobs.latest["scan"]
    assert (job.running, job.task, job.done, job.total) == (True, "Listening", 1, 4)
    assert job.seconds_left > 0
    jobs.stop()
    assert (job.running, job.seconds_left, calls) == (False, None, [1])


def test_a_failure_gives_its_sentence_and_keeps_the_last_result(caplog):
    def failing(error):
        def work(progress):
            raise error

        return work

    jobs, errors = Jobs(), []
    for work in (lambda progress: 7, failing(TunekinError("Too few.")), failing(KeyError("bug"))):
        jobs.start("tags", work)
        jobs.stop()
        errors.append(jobs.latest["tags"].error)
        assert jobs.result("tags") == 7
    assert errors[:2] == [None, "Too few."]
    assert "bug" not in errors[2]
    assert "bug" in caplog.text
