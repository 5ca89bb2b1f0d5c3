"""The compiler of kernels, against Python itself."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cpsolve._core.run import Run
from cpsolve._engines.search.jit import loader
from cpsolve._engines.search.jit.language import (
    Bytes,
    Ints,
    Record,
    Shorts,
    Words,
    lowest_bit,
    wrapping_product,
)
from cpsolve._engines.search.jit.runtime import Runtime, buffer_of
from cpsolve._engines.search.jit.translate import translate

LIMIT = 7


class Inner(Record):
    calls: int
    small: Bytes


class Outer(Record):
    inner: Inner
    words: Words
    ints: Ints
    shorts: Shorts


def counted(inner: Inner, value: int) -> int:
    inner.calls += 1
    return value


def everything(outer: Outer, a: int, b: int) -> int:
    out, inner = outer.words, outer.inner
    out[0], out[1] = (a // b if b else 0), (a % b if b else 0)
    out[2] = (a & b) + (a | 5) - (a ^ ~b) + (-a >> 3) + (b << 2)
    out[3] = min(a, b) * 3 + max(a, b) + abs(a) + lowest_bit(abs(a) + 1)
    out[4] = wrapping_product(a, 0x1E3779B97F4A7C15)
    out[5] = (a < b and counted(inner, b) != 0) or (not a >= 0 and counted(inner, a) <= b)
    outer.ints[0], outer.shorts[0], inner.small[0] = -(a & 0xFFFF), b & 0xFFFF, a & 0xFF
    tail = out[6:]
    tail[0] = outer.ints[0] + outer.shorts[0] + inner.small[0]
    a, b = b, a
    total = 0
    for i in range(a % 5, 20, 1 + b % 3):
        if i == LIMIT:
            continue
        while i > 0:
            i -= 4
            if i == 3:
                break
            total += i
        if total > 40:
            return -total
    return total


def double(value: int) -> int:
    return 2 * value


@given(st.integers(-(2**40), 2**40) | st.integers(-4, 4), st.integers(-9, 9))
def test_compiled_code_means_what_python_does(a, b):
    def outcome(mode):
        inner = Inner(small=buffer_of(Bytes, [0]))
        buffers = {"ints": buffer_of(Ints, [0]), "shorts": buffer_of(Shorts, [0])}
        outer = Outer(inner=inner, words=buffer_of(Words, [0] * 7), **buffers)
        result = Runtime(Run(), mode).call(everything, outer, a, b)
        return result, inner.calls, outer.words.tolist()

    assert outcome("compiled") == outcome("interpreted")


def with_a_list(a: int) -> int:
    return [a][0]


def with_a_builtin(a: int) -> int:
    return pow(a, 2)


def with_a_chain(a: int) -> int:
    return 0 < a < 3


@pytest.mark.parametrize("kernel", [with_a_list, with_a_builtin, with_a_chain])
def test_what_is_outside_the_subset_is_refused(kernel):
    with pytest.raises(SyntaxError, match=f"{kernel.__name__}: a kernel cannot use"):
        translate(kernel, "kernel")


@pytest.fixture
def compilations(monkeypatch, tmp_path):
    """A function that calls a kernel as a new process would, and says if it had to compile."""
    monkeypatch.setenv("CPSOLVE_CACHE", str(tmp_path / "cache"))
    compiled, compile_kernel = [], loader._compile
    monkeypatch.setattr(loader, "_compile", lambda k: compiled.append(k) or compile_kernel(k))

    def call():
        compiled.clear()
        monkeypatch.setattr(loader, "_loaded", {})
        assert Runtime(Run(), "compiled").call(double, 21) == 42
        return len(compiled)

    return call


def test_machine_code_is_cached(compilations):
    assert [compilations(), compilations()] == [1, 0]


@pytest.mark.parametrize("damage", [lambda code: b"", lambda code: code[:-9] + b"\xff" * 9])
def test_a_damaged_cache_is_mended(compilations, tmp_path, damage):
    compilations()
    (file,) = (tmp_path / "cache").glob("*/*")
    file.write_bytes(damage(file.read_bytes()))
    assert [compilations(), compilations()] == [1, 0]


def test_a_cache_that_cannot_be_written_is_done_without(compilations, tmp_path):
    (tmp_path / "cache").write_text("a file is in the way")
    assert [compilations(), compilations()] == [1, 1]


def test_a_buffer_keeps_its_items_as_it_grows():
    runtime, record = Runtime(Run()), Outer(words=buffer_of(Words, [3, 4]))
    for count in (5, 10**4, 10**6):
        runtime.reserve(record, count, "words")
        assert [*record.words[:3], record.words[count - 1]] == [3, 4, 0, 0]
    del record
    assert runtime.allocated == 0
