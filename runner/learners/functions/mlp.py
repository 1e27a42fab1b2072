"""A multilayer perceptron that is set up and trained as Weka's is."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from runner.datasets.table import Table
from runner.errors import InputError
from runner.filters.views import NumberEncoder, fit_encoder
from runner.kernels import kernel
from runner.learners.base import BOTH_TASKS, VALUES_ONLY, Learner, Model, Output
from runner.resampling.java_random import JavaRandom
from runner.schemes.declaration import Scheme, WekaOptions, option
from runner.schemes.lines import bind_options

_DIVERGED = 1e150
"""A linear output unit can diverge. As in Weka, training then starts again at half the learning rate."""
_MOST_HALVINGS = 20


@dataclass
class MLPModel(Model):
    scaler: NumberEncoder
    varies: np.ndarray
    """Whether each input has more than one value in the training rows."""
    layers: list[np.ndarray]
    """Each layer's weights, with a line of biases and then a line per input, and a column per unit."""
    middle: float = 0.0
    half_range: float = 1.0
    """A numeric class is predicted as ``middle + half_range * output``."""

    def inputs(self, X: np.ndarray) -> np.ndarray:
        return np.where(self.varies & ~np.isnan(X)[:, self.scaler.sources], 2 * self.scaler.transform(X) - 1, 0.0)

    def apply(self, X: np.ndarray) -> Output:
        values = self.inputs(X)
        for layer in self.layers:
            sums = layer[0] + values @ layer[1:]
            values = 1 / (1 + np.exp(np.minimum(-sums, 700)))
        if not self.header.classes:
            return Output(values=self.middle + self.half_range * sums[:, 0])
        return Output(values / values.sum(axis=1, keepdims=True))

    def describe(self) -> str:
        from tabulate import tabulate

        inputs, parts = self.scaler.header(self.header).names, []
        for depth, layer in enumerate(self.layers, 1):
            hidden = tuple(f"unit {depth}.{unit + 1}" for unit in range(layer.shape[1]))
            units = (self.header.classes or (self.header.target.name,)) if depth == len(self.layers) else hidden
            rows = [[name, *weights] for name, weights in zip(("(bias)", *inputs), layer, strict=True)]
            parts.append(tabulate(rows, [f"Layer {depth}", *units], floatfmt=".4f"))
            inputs = units
        return "\n\n".join(parts)


class MLP(Learner):
    """A multilayer perceptron: sigmoid units, trained row by row on squared error with momentum.

    Nominal attributes become 0/1 columns, every input's training range is mapped to [-1, 1], and a missing value is 0.
    A seed gives the row order and starting weights that it gives in Weka's MultilayerPerceptron, and so the same
    network up to rounding, which large steps can amplify. An input that is constant in training is 0 in every row.
    A numeric class has one linear output unit. A fitted estimator has ``layers_``.

    >>> from runner import MLP
    >>> corners = [[0, 0], [0, 1], [1, 0], [1, 1]]
    >>> MLP(hidden="4", epochs=2000).fit(corners, [0, 1, 1, 0]).predict(corners).tolist()
    [0, 1, 1, 0]
    """

    kind = "mlp"
    method = "a multilayer perceptron (Rumelhart et al., 1986)"
    papers = (
        "Rumelhart, D. E., Hinton, G. E. and Williams, R. J. (1986). Learning representations by back-propagating "
        "errors. Nature 323, 533–536.",
    )
    weka = "weka.classifiers.functions.MultilayerPerceptron -L 0.3 -M 0.2 -N 500 -V 0 -S 0 -E 20 -H a"
    weka_ignored = "-resume -E -A"
    tasks = BOTH_TASKS
    depends_on = VALUES_ONLY
    seed_setting = "random_state"

    hidden: str = option(
        "a",
        "-H",
        'The hidden layers\' sizes, with commas between. "i" is the number of inputs, "o" the number of classes, '
        '"t" their sum and "a" half of it.',
        pattern=r"^\s*([aiot]|[1-9]\d*)(\s*,\s*([aiot]|[1-9]\d*))*\s*$",
        read=lambda text: text.replace(" ", ""),
        write=lambda sizes: ", ".join(sizes.replace(" ", "").split(",")),
    )
    learning_rate: float = option(0.3, "-L", "The step size, times the row's weight.", gt=0)
    momentum: float = option(0.2, "-M", "The share of each step that is repeated in the next.", ge=0, le=1)
    epochs: int = option(500, "-N", "Passes over the training rows.", gt=0)
    random_state: int | None = option(
        None, "-S", "The seed. Without one, each fit of a run has its own, and Python's `fit` uses 0.", ge=0
    )
    scale_class: bool = option(True, "-C", "Whether a numeric class's training range is mapped to [-1, 1].")

    @classmethod
    def from_weka(cls, options: WekaOptions) -> Scheme:
        learner = bind_options(cls, options)
        if learner.learning_rate > 1:
            raise InputError("MultilayerPerceptron -L is at most 1; for a larger value, Weka silently uses 0.3")
        return learner

    def to_weka(self) -> WekaOptions | None:
        return super().to_weka() if self.learning_rate <= 1 and self.random_state is not None else None

    def learn(self, table: Table, seed: int) -> MLPModel:
        X, y, n_outputs = table.X, table.y, table.n_classes or 1
        scaler = fit_encoder("scaled", X, table.cards, y, table.n_classes, np.ones(len(y)))
        assert isinstance(scaler, NumberEncoder)
        model = MLPModel(scaler, varies=np.any(scaler.transform(X), axis=0).reshape(-1), layers=[])
        if not table.n_classes and self.scale_class:
            model.middle, model.half_range = (y.max() + y.min()) / 2, (y.max() - y.min()) / 2
            y = (y - model.middle) / (model.half_range or 1)
        inputs = model.inputs(X)

        n_inputs = inputs.shape[1]
        named = {"i": n_inputs, "o": n_outputs, "t": n_inputs + n_outputs, "a": (n_inputs + n_outputs) // 2}
        hidden = [named[word] if word in named else int(word) for word in map(str.strip, self.hidden.split(","))]
        random = JavaRandom(seed if self.random_state is None else self.random_state)
        order = random.shuffled(np.arange(len(y)))
        layers = _starting_weights([n_inputs, *hidden, n_outputs], random)
        rates = self.learning_rate * table.weights[order]
        for halvings in range(_MOST_HALVINGS):
            model.layers = train(layers, inputs[order], y[order], rates / 2**halvings, self.momentum, self.epochs)
            if table.n_classes or np.abs(model.layers[-1]).max() < _DIVERGED:
                break
        return model


def _starting_weights(sizes: list[int], random: JavaRandom) -> list[np.ndarray]:
    """Uniform within ±0.05, drawn in the order in which the weights that Weka prints appear in its generator."""
    layers = [np.empty((1 + n_inputs, n_units)) for n_inputs, n_units in pairwise(sizes)]
    first, *middle, last = layers
    for part in [last[0], first[0], *(layer.T for layer in middle), first[1:], last[1:]]:
        part.flat[:] = np.fromiter((random.next_double() for _ in range(part.size)), float) * 0.1 - 0.05
    return layers


def train(
    layers: list[np.ndarray], X: np.ndarray, y: np.ndarray, rates: np.ndarray, momentum: float, epochs: int
) -> list[np.ndarray]:
    """The layers after back-propagation of the rows in their order, each with its own learning rate.

    ``y`` holds class codes, or floats for a linear output unit.
    """
    # Idle units fill a layer up to whole vector registers: a loop's scalar remainder costs more than they do.
    padded = [np.pad(layer, ((0, 0), (0, -layer.shape[1] % 16 if layer.shape[1] > 8 else 0))) for layer in layers]
    sizes = np.array([X.shape[1], *(layer.shape[1] for layer in layers)], np.uint64)
    widths = np.array([layer.shape[1] for layer in padded], np.uint64)
    starts = np.cumsum([0, *(layer.size for layer in padded)]).astype(np.uint64)
    flat = np.concatenate([layer.ravel() for layer in padded])
    linear, y = y.dtype.kind == "f", y.astype(np.float64)
    flat = _back_propagate(flat, starts, sizes, widths, X, y, linear, rates, float(momentum), int(epochs))
    parts = np.split(flat, starts[1:-1].astype(int))
    return [part.reshape(len(old), -1)[:, : old.shape[1]].copy() for part, old in zip(parts, layers, strict=True)]


@kernel(error_model="numpy")
def _back_propagate(
    start: np.ndarray,
    starts: np.ndarray,
    sizes: np.ndarray,
    widths: np.ndarray,
    X: np.ndarray,
    y: np.ndarray,
    linear: bool,
    rates: np.ndarray,
    momentum: float,
    epochs: int,
) -> np.ndarray:
    """A row's step is taken during the next row's forward pass, so each weight is read and written once per row.

    Sums run in a fixed order, so the result does not depend on the processor's vector width. The arrays are allocated
    here and the indexes are unsigned, because that lets the compiler vectorise the inner loop without checks.
    """
    n_layers, longest = len(widths), 1 + int(max(sizes.max(), widths.max()))
    weights, steps = start.copy(), np.zeros(len(start))
    values, last_values = np.ones((n_layers + 1, longest)), np.ones((n_layers, longest))  # column 0 is the bias's 1
    deltas, sums = np.zeros((n_layers, longest)), np.zeros(longest)
    n_visits = epochs * len(X)
    for visit in range(n_visits + 1 if n_visits else 0):  # the extra pass only takes the last step
        row, last_rate = visit % len(X), rates[(visit - 1) % len(X)]
        for i in range(X.shape[1]):
            values[0, 1 + i] = X[row, i]

        for layer in range(n_layers):
            at, width = starts[layer], widths[layer]
            for unit in range(width):
                sums[unit] = 0.0
            for i in range(1 + int(sizes[layer])):
                value, pull = values[layer, i], last_rate * last_values[layer, i]
                last_values[layer, i] = value
                for unit in range(width):
                    step = pull * deltas[layer, unit] + momentum * steps[at + unit]
                    weight = weights[at + unit] + step
                    steps[at + unit], weights[at + unit] = step, weight
                    sums[unit] += value * weight
                at += width
            for i in range(int(sizes[layer + 1])):
                values[layer + 1, 1 + i] = 1 / (1 + np.exp(-sums[i]))

        for layer in range(n_layers - 1, -1, -1):
            for i in range(int(sizes[layer + 1])):
                value = values[layer + 1, 1 + i]
                if layer == n_layers - 1:
                    error = (i == y[row]) - value
                else:
                    at, error = starts[layer + 1] + np.uint64(1 + i) * widths[layer + 1], 0.0
                    for unit in range(sizes[layer + 2]):
                        error += deltas[layer + 1, unit] * weights[at + unit]
                is_linear = linear and layer == n_layers - 1
                deltas[layer, i] = y[row] - sums[0] if is_linear else error * value * (1 - value)
    return weights
