import collections
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from .arguments import Seed, Settings, parse_settings
from .output import emit, require_writable
from .terminal import printable, report

_OTHER = "<other>"


def sequence(
    file: Annotated[
        str | None, Argument(help="A text file to learn; - for standard input.")
    ] = None,
    words: Annotated[
        bool, Option("--words", help="Take words as the symbols, not characters.")
    ] = False,
    vocabulary: Annotated[
        int | None,
        Option(min=1, help=f"Keep this many of the commonest symbols; the rest become {_OTHER}."),
    ] = None,
    prompt: Annotated[str | None, Option(help="Continue this text, on standard output.")] = None,
    length: Annotated[int, Option(min=1, help="How many symbols to add to the prompt.")] = 100,
    temperature: Annotated[
        float, Option(min=0, help="0 takes the likeliest symbol; 1 draws by chance.")
    ] = 0.0,
    save: Annotated[Path | None, Option(help="Save the model in this file.")] = None,
    model: Annotated[Path | None, Option(help="Use this saved model; train nothing.")] = None,
    seed: Seed = 0,
    settings: Settings = None,
) -> None:
    """Learn a text with a SORN, compare it with two baselines, and continue a prompt.

    \b
      millpond sequence poem.txt --save poem.millpond
      millpond sequence --model poem.millpond --prompt "The "
    """
    from .._tasks.loading import load_kind
    from .._tasks.sequence_model import SequenceModel

    require_writable([save], [file, model])
    if model:
        learner = load_kind(model, SequenceModel)
        if file:
            report(f"Next-symbol accuracy on {file}: {learner.accuracy(_read(file)):.1%}")
    elif file:
        learner = SequenceModel(words=words, **{"seed": seed} | parse_settings(settings))
        tokens = learner.split(_read(file))
        if vocabulary:
            kept = {token for token, _ in collections.Counter(tokens).most_common(vocabulary)}
            tokens = [token if token in kept else _OTHER for token in tokens]
        if unknown := set(learner.split(prompt or "")) - set(tokens):
            raise ValueError(f"unknown symbol {min(unknown)!r} in the prompt: it is not in {file}")
        _compare(learner, tokens, "words" if words else "characters")
        if save or prompt:
            learner.fit(tokens)
    else:
        raise ValueError("give a FILE to learn, or --model")
    if save:
        learner.save(save)
    if prompt:
        more = learner.continue_prompt(prompt, length, temperature, seed)
        text = printable((" " if learner.words else "").join([prompt, *map(str, more)]))
        emit(text)


def _read(file: str) -> str:
    from .._data.files.source import read_text, source_name

    text = read_text(file).strip("\n")
    if not text:
        raise ValueError(f"{source_name(file)} is empty")
    return text


def _compare(learner: Any, tokens: list[Any], unit: str) -> None:
    from .._base.text import table_text

    report(f"Read {len(tokens)} {unit}, {len(set(tokens))} of them different.")
    try:
        scores = learner.compare(tokens)
    except ValueError as error:
        hint = ", or keep fewer with --vocabulary" if "input pools" in str(error) else ""
        raise ValueError(f"{error}{hint}") from None
    named = {
        "SORN": scores.sorn,
        "static reservoir": scores.static_reservoir,
        f"{scores.ngram_order}-gram": scores.ngram,
    }
    report(f"Next-symbol accuracy on the last {scores.held_out}, held out:")
    report(table_text([[f"  {name}", f"{score:.1%}"] for name, score in named.items()]))
