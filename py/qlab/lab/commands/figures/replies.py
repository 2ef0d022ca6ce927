"""The three things that /figure does, each with its reply."""

from qlab.course.figures import FIGURES, full_name, recipe_of
from qlab.lab.commands.figures import words
from qlab.lab.commands.figures.making import Making
from qlab.lab.commands.figures.order import Order
from qlab.lab.core import Lab
from qlab.lab.grammar import Reply, Slices, command_name
from qlab.lab.saving import figures
from qlab.lab.showing import show
from qlab.wire.messages import Effect


def listing() -> Reply:
    titles = {name: recipe_of(name)["title"] for name in FIGURES}
    lines = [
        "These figures and examples are from Sutton and Barto's Reinforcement Learning: "
        "An Introduction, second edition. The lab runs each one for you.",
        *(f"/figure {name}: {title}" for name, title in titles.items()),
        "After the number you can add runs=N or seed=N.",
    ]
    listed = [{"name": name, "title": title} for name, title in titles.items()]
    return Reply("\n".join(lines), {"figures": listed})


def make(lab: Lab, order: Order) -> Slices:
    with lab.state.program.undisturbed():
        making = Making(order, lab)
        lab.figure = making.so_far
        yield from making.run()
    lab.figure = None
    if not making.has_results:
        return Reply("Stopped before anything was finished. Nothing has changed.")
    made = making.result()
    lab.state.comparison = figures.stored(made)
    lab.changed()
    lines = [made["title"], *words.main_numbers(order, made), *made["notes"], made["caption"]]
    if order.runs:
        lines.append(f"/figure {order.name} runs=N uses another number of runs.")
    lines += ["These commands make the figure:", *made["commands"]]
    if edited := words.edited_files(lab, order):
        lines.append(
            f"You have edited {edited}. The figure uses the original code, "
            "and the commands use yours when you type them."
        )
    data = {
        "figure": order.name,
        "title": made["title"],
        "caption": made["caption"],
        "commands": made["commands"],
        "runs": order.runs or None,
        "book_runs": order.recipe.get("book_runs"),
        "seed": order.seed,
        "finished": making.is_whole,
        "series": making.series,
        "pictures": making.pictures,
    }
    if making.pictures:  # the last one's, as /solve gives them
        data |= {key: making.pictures[-1][key] for key in ("values", "policy")}
    title = "The pictures as text" if making.texts else ""
    return Reply("\n".join(lines), data, title, "\n\n".join(making.texts), show("chart"))


def set_up(lab: Lab, order: Order) -> Reply:
    for line in order.setup:
        lab.run_at_once(line)
    rest = order.commands[len(order.setup) :]
    lines = [
        f"The lab is set up for {full_name(order.name)} by these commands. /undo takes them back.",
        *order.setup,
        "These come next. You can change them, or name an agent of your own.",
        *rest,
    ]
    if edited := words.edited_files(lab, order):
        lines.append(f"You have edited {edited}, so the numbers may differ from the figure's.")
    data = {"figure": order.name, "commands": order.setup, "next": rest}
    line = next((line for line in rest if command_name(line) == "compare"), rest[0])
    return Reply("\n".join(lines), data, effects=[Effect(kind="suggest", name="", data=line)])
