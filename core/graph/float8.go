package graph

import (
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/dtype"
)

// RefuseFloat8 is for an op that computes with its operand, or compares it.
func (t *Tensor) RefuseFloat8() {
	if t.DType().IsFloat8() {
		t.Blame(ipu.NoFloat8Arithmetic(t.DType())).Throw()
	}
}

// RequireFactors checks the dtypes of a product or a convolution. FP8 operands may differ in format and in scale.
func RequireFactors(a, b *Tensor) {
	if (a.DType().IsFloat8() || b.DType().IsFloat8()) && !a.Graph.Target.MultipliesFloat8 {
		fault.New("only a c600 multiplies FP8, and the target is %s", a.Graph.Target.Name).
			WithFix(`use --target c600, or convert the operands with astype("float16")`).Throw()
	}
	if !a.DType().IsFloat8() {
		a.RequireFloat()
	}
	if !a.DType().IsFloat8() || !b.DType().IsFloat8() {
		RequireSameDType(a, b)
	}
}

// RequireAddsToProduct checks the dtype of a bias, given one of the product's operands.
func RequireAddsToProduct(factor, bias *Tensor) {
	if !factor.DType().IsFloat8() {
		RequireSameDType(factor, bias)
	} else if bias.DType() != dtype.Float16 {
		bias.Blame(fault.New("a product of FP8 is float16, but %s is %s", bias.Label("the bias"), bias.DType())).
			WithFix(`convert it with astype("float16")`).Throw()
	}
}

// WithScale gives an FP8 type the scale of an option, if that is not nil.
func WithScale(t dtype.Type, scale *int) dtype.Type {
	if scale == nil {
		return t
	}
	if !t.IsFloat8() {
		fault.New("only float8_143 and float8_152 have a scale, not %s", t).
			WithFix("leave it out: converting from FP8 applies the tensor's own").Throw()
	}
	if *scale < dtype.MinScale || *scale > dtype.MaxScale {
		fault.New("scale is a power of two's exponent, from %d to %d, not %d",
			dtype.MinScale, dtype.MaxScale, *scale).Throw()
	}
	return t.Scaled(*scale)
}
