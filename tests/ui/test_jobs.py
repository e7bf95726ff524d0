import threading

from sotu_tui.ui.jobs import Job, Jobs


def started(work):
    jobs = Jobs(lambda step: None, lambda: None)
    jobs.allow()
    jobs.start("slot", Job(work, print, print))
    return jobs


def test_leaving_stops_running_work_and_waits_for_its_thread():
    threads, has_begun = [], threading.Event()

    def work(progress):
        threads.append(threading.current_thread())
        has_begun.set()
        while True:
            progress(1, 2)

    jobs = started(work)
    has_begun.wait()
    jobs.wind_down(60)
    assert not threads[0].is_alive()


def test_work_that_hangs_does_not_keep_the_workbench_open():
    release, has_ended = threading.Event(), threading.Event()
    started(lambda _: (release.wait(), has_ended.set())).wind_down(0.01)
    assert not has_ended.is_set()
    release.set()
