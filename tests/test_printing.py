from qlab.running.printing import MAX_LINE, MAX_LINES, Printer


def test_a_flood_is_capped_and_counted_and_the_next_command_may_print_again():
    shown = []
    printer = Printer(shown.append)
    for number in range(1000):
        print("step", number, file=printer)
    printer.finish()
    assert shown == [f"step {n}" for n in range(MAX_LINES)] + [
        "… and 960 more printed lines are not shown."
    ]
    print("x" * 10**6, end="", file=printer)
    printer.finish()
    assert shown[-1] == "x" * MAX_LINE
