"""Write a BERT encoder as an ONNX graph, straight from its weights.

Exporting through torch takes longer than most builds do. After any change here, raise `quantised.NETWORK_FORMAT`.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from builder.embedding.layout import Layout
from builder.embedding.vectors import Vectors
from builder.embedding.weights import Weights

_RUNTIME_OPERATORS = "com.microsoft"
# An x86 CPU without VNNI sums pairs of products in 16 bits. Weights up to 64 cannot overflow that, so every CPU runs
# its fastest kernel and all give the same vectors.
_LARGEST_WEIGHT = 64


def build_network(layout: Layout, weights: Weights) -> bytes:
    """A model from `tokens` (1, length, width), the summed input embeddings, to the pooled vector (1, width)."""
    graph = _Graph(layout, weights)
    state = graph.normalise("tokens", "embeddings.LayerNorm")
    layers = layout.architecture.num_hidden_layers
    for number in range(layers):
        only_first = layout.pooling == "cls" and number == layers - 1
        state = graph.layer(state, f"encoder.layer.{number}", only_first=only_first)
    return graph.serialise(graph.add("ReduceMean", [state], axes=[1], keepdims=0))


class _Graph:
    def __init__(self, layout: Layout, weights: Weights) -> None:
        self._shape = layout.architecture
        self._weights = weights
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def layer(self, state: str, name: str, *, only_first: bool) -> str:
        """With `only_first`, only the first token's output is computed: all that CLS pooling reads."""
        keys, values = (self.linear(state, f"{name}.attention.self.{part}") for part in ("key", "value"))
        if only_first:
            state = self.add("Gather", [state, self.constant(np.array([0]))], axis=1)
        queries = self.linear(state, f"{name}.attention.self.query")
        heads = self._shape.num_attention_heads
        attended = self.add("MultiHeadAttention", [queries, keys, values], _RUNTIME_OPERATORS, num_heads=heads)
        state = self.add("Add", [state, self.linear(attended, f"{name}.attention.output.dense")])
        return self.feed_forward(state, name)

    def feed_forward(self, state: str, name: str) -> str:
        """The norm's scale blows a few channels up, and they would take all the range of a byte.

        So the first product reads the unscaled norm, and the scale moves into its weights.
        """
        scale, shift = self._parameters(f"{name}.attention.output.LayerNorm")
        weight, bias = self._parameters(f"{name}.intermediate.dense")
        plain = self.norm(state, np.ones_like(scale), np.zeros_like(shift))
        wide = self.add("Gelu", [self.product(plain, weight * scale, bias + weight @ shift)], _RUNTIME_OPERATORS)
        state = self.add("Add", [self.norm(state, scale, shift), self.linear(wide, f"{name}.output.dense")])
        return self.normalise(state, f"{name}.output.LayerNorm")

    def normalise(self, state: str, name: str) -> str:
        return self.norm(state, *self._parameters(name))

    def linear(self, state: str, name: str) -> str:
        return self.product(state, *self._parameters(name))

    def _parameters(self, name: str) -> tuple[Vectors, Vectors]:
        return self._weights.read(f"{name}.weight"), self._weights.read(f"{name}.bias")

    def norm(self, state: str, scale: Vectors, shift: Vectors) -> str:
        inputs = [state, self.constant(scale), self.constant(shift)]
        return self.add("LayerNormalization", inputs, epsilon=self._shape.layer_norm_eps)

    def product(self, state: str, weight: Vectors, bias: Vectors) -> str:
        step = np.maximum(np.abs(weight).max(axis=1), 1e-12) / np.float32(_LARGEST_WEIGHT)
        rounded = np.rint(weight / step[:, None]).astype(np.int8).T
        inputs = [state, self.constant(rounded), self.constant(step), "", self.constant(bias)]
        return self.add("DynamicQuantizeMatMul", inputs, _RUNTIME_OPERATORS)

    def constant(self, array: NDArray[Any]) -> str:
        self._constants.append(numpy_helper.from_array(array, f"constant{len(self._constants)}"))
        return self._constants[-1].name

    def add(self, operator: str, inputs: list[str], domain: str = "", **attributes: Any) -> str:
        output = f"{operator}{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [output], domain=domain, **attributes))
        return output

    def serialise(self, output: str) -> bytes:
        width = self._shape.hidden_size
        graph = helper.make_graph(
            self._nodes,
            "encoder",
            [helper.make_tensor_value_info("tokens", TensorProto.FLOAT, [1, "length", width])],
            [helper.make_tensor_value_info(output, TensorProto.FLOAT, [1, width])],
            self._constants,
        )
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME_OPERATORS, 1)]
        return bytes(helper.make_model(graph, opset_imports=versions, ir_version=8).SerializeToString())
