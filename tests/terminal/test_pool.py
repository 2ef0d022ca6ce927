import multiprocessing
from contextlib import closing

from isolated import SEND, STUDENTS, assert_results, batch_of
from qlab.terminal.pool import Pool
from qlab.wire.pulse import PATIENCE, STUCK


def test_each_student_has_a_new_process_and_each_fault_costs_one_job():
    with closing(Pool(batch_of(STUDENTS), workers=2)) as pool:
        while not pool.batch.finished:
            pool.poll()
        assert multiprocessing.active_children() == []
    assert_results(pool.batch, STUDENTS)


def test_half_a_message_and_then_a_loop_do_not_hold_up_the_pool():
    half = SEND + "send.__self__._post.__closure__[0].cell_contents.sendall(b'{')\nwhile True: pass"
    students = [[(half, STUCK)]]
    with closing(Pool(batch_of(students))) as pool:
        [process] = pool._processes
        while process._unread != b"{":
            pool.poll()
            assert not pool.batch.finished
        process.pass_time(PATIENCE + 1)
    assert_results(pool.batch, students)
