package operators

import (
	"frepl/core/onnx/format"
	"frepl/core/onnx/network"
)

func productOperators() []Operator {
	return []Operator{
		{Name: "MatMul", Limits: "only floats", Build: func(c *call) *value { return c.in(0).MatMul(c.in(1)) }},
		{Name: "Gemm", Limits: "only floats", Attributes: "alpha beta transA transB", Build: gemm},
		{Name: "Einsum", Attributes: "equation", Build: func(c *call) *value {
			return network.Einsum(c.needs("equation").attribute("equation", format.StringKind).Strings[0], c.all())
		}},
	}
}

func gemm(c *call) *value {
	matrix := func(input int, transposed string) *value {
		m := c.in(input)
		m.RequireRank("an operand", 2, 2)
		if c.flag(transposed) {
			return m.Transpose()
		}
		return m
	}
	product := matrix(0, "transA").MatMul(matrix(1, "transB")).Times(c.float("alpha", 1))
	if bias := c.optional(2); bias != nil {
		return product.Add(bias.Times(c.float("beta", 1))).Broadcast(product.Shape...)
	}
	return product
}
