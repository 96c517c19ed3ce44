"""TL2cgen's C for one forest, fitted with a loop over rows and names of its own.

TL2cgen writes a tree as nested `if`s, and on a wall the processor mispredicts most of them. So a forest of
small trees has its `if`s respelt as `?:` on vectors: many rows then take every test at once, with no branch.
Trees are added in the same order either way.
"""

import math
import re
import tempfile
from pathlib import Path

import tl2cgen

from compiler.native.toolchain import Source
from compiler.native.trees import Trees
from edge.model.library import Entry

MAX_LANE_TESTS_PER_TREE = 64
"""Beyond this, taking every test costs more than mispredicting a few."""
MAX_LANE_FEATURES = 2048
"""A batch of rows must fit on the stack."""
MAX_OPTIMISED_TESTS = 10_000
"""Optimising more branches than this would keep a user waiting on first use."""
TESTS_PER_UNIT = 1500
MAX_UNITS = 128

X86_LANES = {"avx512f": 32, "avx2": 16}
"""How many rows are taken at once, by the processor feature that allows it."""

_PRELUDE = """
#include <stddef.h>
#include <stdint.h>
float expf(float), exp2f(float);
#define copysignf __builtin_copysignf
#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#else
#define EXPORT __attribute__((visibility("default")))
#endif
"""

_LABEL = """
EXPORT const char wallscan_label[] = {{{label}}};
#ifdef _WIN32
int DllMainCRTStartup(void *module, unsigned reason, void *reserved) {{ return 1; }}
#endif
"""

_ROW_LOOP = """
EXPORT void {symbol}(const float *rows, int64_t count, float *out) {{
  for (int64_t row = 0; row < count; ++row)
    predict((union Entry *)(rows + row * {features}), 0, out + row * {outputs});
}}
"""

_LANE_LOOP = """
typedef float Lanes __attribute__((ext_vector_type({lanes})));
{units}
EXPORT {attributes} void {symbol}(const float *rows, int64_t count, float *out) {{
  for (int64_t first = 0; first < count; first += {lanes}) {{
    Lanes data[{features}], sums[{outputs}] = {{0}};
    const float *row[{lanes}];
    for (int lane = 0; lane < {lanes}; ++lane)
      row[lane] = rows + (first + lane < count ? first + lane : first) * {features};
    _Pragma("nounroll") for (int feature = 0; feature < {features}; ++feature) {{
      Lanes values;
      _Pragma("unroll") for (int lane = 0; lane < {lanes}; ++lane) values[lane] = row[lane][feature];
      data[feature] = values;
    }}
    {calls}
    for (int lane = 0; lane < {lanes} && first + lane < count; ++lane) {{
      float *result = out + (first + lane) * {outputs};
      for (int output = 0; output < {outputs}; ++output) result[output] = sums[output][lane];
      predict(0, 0, result);  /* now only averages, adds the base scores and postprocesses */
    }}
  }}
}}
"""


def forest_sources(trees: Trees, symbol: str, target: str) -> tuple[Entry, list[Source]]:
    """A forest's entry in the label, and its C files."""
    header, main, units = _generate(trees)
    if not _suits_lanes(trees):
        loop = _ROW_LOOP.format(symbol=symbol, features=trees.features, outputs=trees.outputs)
        texts = (_prefixed(header + text, symbol) for text in (main + loop, *units))
        optimise = trees.tests <= MAX_OPTIMISED_TESTS
        sources = [Source(f"{symbol}_{number}", text, optimise) for number, text in enumerate(texts)]
        return Entry(symbol, {}, trees.features, trees.outputs), sources

    main = header + re.sub(r"  predict_unit\d+\(data, result\);\n", "", main)
    loops = {symbol: _lane_loop(trees, units, symbol, lanes=8)}
    quicker = {feature: f"{symbol}_{feature}" for feature in X86_LANES if target.endswith("x86_64")}
    for feature, name in quicker.items():
        attributes = f'__attribute__((target("{feature}"), min_vector_width(512)))'
        loops[name] = _lane_loop(trees, units, name, X86_LANES[feature], attributes)
    sources = [Source(name, _prefixed(main + loop, name)) for name, loop in loops.items()]
    return Entry(symbol, quicker, trees.features, trees.outputs), sources


def label_source(label: bytes) -> Source:
    return Source("label", _PRELUDE + _LABEL.format(label=",".join(map(str, label))))


def _generate(trees: Trees) -> tuple[str, str, list[str]]:
    """TL2cgen's header, its main file, and the units that hold the trees."""
    count = min(max(math.ceil(trees.tests / TESTS_PER_UNIT), 1), trees.count, MAX_UNITS)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        tl2cgen.generate_c_code(trees.model, folder, {"parallel_comp": count})
        units = sorted(folder.glob("tu*.c"), key=lambda path: int(path.stem.removeprefix("tu")))
        header, main, *bodies = (
            path.read_text("ascii").replace('#include "header.h"', "")
            for path in (folder / "header.h", folder / "main.c", *units)
        )
    return (
        _PRELUDE + re.sub(r"#include <.*>", "", header),
        main,
        [_lean(body, votes=trees.has_leaf_vectors) for body in bodies],
    )


def _lean(unit: str, *, votes: bool) -> str:
    """Without tests for missing values or votes of nothing, and with sums in float as in Treelite."""
    unit = re.sub(r"!?\(data\[\d+\]\.missing != -1\) (?:\|\||&&) ", "", unit)
    unit = re.sub(r"^ {4,}result\[\d+\] \+= 0;\n", "", unit, flags=re.MULTILINE) if votes else unit
    return re.sub(r"\+= (?=[-\d])", "+= (float)", unit)


def _suits_lanes(trees: Trees) -> bool:
    small = trees.tests <= MAX_LANE_TESTS_PER_TREE * trees.count and trees.features <= MAX_LANE_FEATURES
    return small and not trees.has_leaf_vectors


def _lane_loop(trees: Trees, units: list[str], symbol: str, lanes: int, attributes: str = "") -> str:
    signature = (
        f"static __attribute__((noinline)) {attributes} void add{{}}(const Lanes *data, Lanes *result)"
    )
    return _LANE_LOOP.format(
        units="".join(f"{signature.format(n)} {{\n{_as_selects(unit)}}}\n" for n, unit in enumerate(units)),
        calls=" ".join(f"add{number}(data, sums);" for number in range(len(units))),
        symbol=symbol,
        attributes=attributes,
        lanes=lanes,
        features=trees.features,
        outputs=trees.outputs,
    )


def _as_selects(unit: str) -> str:
    """One statement a tree: `result[k] += (test ? left : right);`."""
    statements = []
    for tree in re.findall(r"^  if .*?^  }$|^  result\[.*?$", unit, re.MULTILINE | re.DOTALL):
        total = re.findall(r"result\[\d+\]", tree)[0]
        tree = re.sub(r"result\[\d+\] \+= (.*);", r"(Lanes)(\1)", tree)
        tree = re.sub(r"if (.*) \{", r"(\1 ?", re.sub(r"(UN)?LIKELY|\.fvalue", "", tree))
        statements.append(f"{total} += {tree.replace('} else {', ':').replace('}', ')')};\n")
    return "".join(statements)


def _prefixed(text: str, prefix: str) -> str:
    """TL2cgen gives every forest's functions the same names."""
    return re.sub(r"\b(predict\w*|postprocess|get_\w+)\(", rf"{prefix}_\1(", text)
