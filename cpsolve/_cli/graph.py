"""Draw the graph of the reachable states, in layers by distance from the start."""

from argparse import ArgumentParser

from cpsolve._cli import exit_codes, flags
from cpsolve._cli.call import Call


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--output", metavar="FILE", required=True, help=".svg, .png, .dot, .graphml or .mmd")
    text = "the most states to include (default: 250 in a picture, up to 200000 in DOT or GraphML)"
    add("--max-states", type=flags.integer, metavar="N", help=text)
    flags.add_variant(parser)


def run(call: Call) -> int:
    from cpsolve._explain.graph.api import FORMATS, Graph, format_of
    from cpsolve._wording.graphs import CUT_SHORT, ONLY_A_PART, WROTE
    from cpsolve._wording.outcomes import stop_text

    args = call.args
    format_of(args.output, FORMATS)
    flags.check_writable(args.output)
    with call.progress():
        problem = call.variant().of(call.problem(), call.run)
        graph = Graph(problem, args.max_states, args.lang, call.run)
        space, warning = graph._write(args.output)
    states, edges = len(space.states), len(space.arcs)
    if args.json:
        sizes = {"states": states, "edges": edges, "complete": space.complete}
        call.out.json({"output": args.output, **sizes})
    else:
        call.out.say(WROTE.say(args.lang, file=args.output, states=states, edges=edges))
    if graph._stop is not None:
        call.out.note(CUT_SHORT.say(args.lang, reason=stop_text(graph._stop, args.lang)))
    elif not space.complete:
        call.out.note(ONLY_A_PART.say(args.lang))
    if warning:
        call.out.note(warning)
    return exit_codes.OK if graph._stop is None else exit_codes.CUT_SHORT
